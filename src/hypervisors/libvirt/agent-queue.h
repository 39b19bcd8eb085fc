/* Queues the calls to guest agents. A call waits here until the libvirt daemon can spare one of its
 * own worker threads for it. call-table.h explains why those threads must be rationed. */
#pragma once

#include "hypervisors/libvirt/host.h"

typedef struct AgentQueue AgentQueue;

typedef struct {
    WorkerJob *job;
    GError **error; /* where the job keeps its error */
    const char *uuid;

    /* Where the queue stores, before the job runs, how many seconds it may wait for the agent. A
     * value of 0 means that it needs no limit. */
    int *time_limit;
} AgentRequest;

AgentQueue *libvirt_agent_queue_new(Loop *loop, Workers *workers, LibvirtHost *host);

/* Also frees the jobs that are still waiting. Call it just before workers_close(). */
void libvirt_agent_queue_free(AgentQueue *queue);

/* Runs the job on a worker when its turn comes. If this VM's agent hangs and the daemon cannot
 * spare another thread for it, the job is not run: its error is set to REASON_AGENT_SILENT, and it
 * is finished. */
void libvirt_agent_queue_submit(AgentQueue *queue, const AgentRequest *request);

/* Forgets that the VM's agent was silent, because a new agent process has connected. */
void libvirt_agent_queue_note_agent_started(AgentQueue *queue, const char *uuid);
