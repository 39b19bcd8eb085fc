/* The way from the loop to a guest agent. A call waits here until the daemon can spare a worker for
 * it; call-table.h says why that is in doubt. */
#pragma once

#include "hypervisors/libvirt/host.h"

typedef struct AgentQueue AgentQueue;

typedef struct {
    WorkerJob *job;
    GError **error; /* where the job keeps its error */
    const char *uuid;

    /* Set before the job runs, to the seconds that it may wait for the agent, or 0 for no limit. */
    int *time_limit;
} AgentRequest;

AgentQueue *libvirt_agent_queue_new(Loop *loop, Workers *workers, LibvirtHost *host);

/* Frees the jobs that still wait. Call it together with workers_close(). */
void libvirt_agent_queue_free(AgentQueue *queue);

/* Like workers_submit(). If the agent hangs and no worker can be spared for it, the job is given
 * REASON_AGENT_SILENT and is finished without being run. */
void libvirt_agent_queue_submit(AgentQueue *queue, const AgentRequest *request);

/* A new agent is not held to the silence of the one before it. */
void libvirt_agent_queue_note_agent_started(AgentQueue *queue, const char *uuid);
