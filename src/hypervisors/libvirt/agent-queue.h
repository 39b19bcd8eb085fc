/* The way from the loop to a guest agent. A call waits here until the daemon can spare a worker for
 * it; call-ledger.h says why that is in doubt. */
#pragma once

#include "hypervisors/libvirt/host.h"

typedef struct AgentQueue AgentQueue;

typedef struct {
    Job *job;
    GError **error; /* where the job keeps its error */
    const char *uuid;

    /* Whether the call may have one of the last workers: its agent has just shown signs of life, or
     * the client wants no other VM. */
    bool is_favoured;
} AgentRequest;

AgentQueue *agent_queue_new(Loop *loop, Workers *workers, Host *host);

/* Frees the jobs that still wait. Call it together with workers_close(). */
void agent_queue_free(AgentQueue *queue);

/* Like workers_submit(). If no worker can be spared, the job is given REASON_AGENT_SILENT and is
 * finished without being run. */
void agent_queue_submit(AgentQueue *queue, const AgentRequest *request);
