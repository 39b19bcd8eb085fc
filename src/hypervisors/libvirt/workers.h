/* Threads for calls that block, and their way back to the loop.
 *
 * A libvirt call cannot be cancelled, so a worker is never joined: once the workers are closed, a
 * job that ends late is only freed. */
#pragma once

#include "hypervisors/libvirt/call-ledger.h"
#include "loop/loop.h"

typedef struct Workers Workers;
typedef struct Job Job;

/* Each lane has threads of its own, so that hung agents hold up nothing else. */
typedef enum {
    LANE_QUERY,
    LANE_AGENT,
    LANE_CLEANUP,
    N_LANES,
} Lane;

enum {
    MAX_QUERIES = 3,
    MAX_AGENT_CALLS = N_LEDGER_ENTRIES,
};

typedef struct {
    void (*run)(Job *job);    /* on a worker */
    void (*finish)(Job *job); /* optional; on the loop, unless the workers were closed first */
    void (*free)(Job *job);   /* always, on any thread */
} JobType;

/* The first member of a job's own structure. */
struct Job {
    const JobType *type;
    Lane lane;
};

Workers *workers_new(Loop *loop);
Workers *workers_ref(Workers *workers);
void workers_unref(Workers *workers);

void workers_submit(Workers *workers, Lane lane, Job *job);

/* From any thread: hands a job that has nothing to run straight to the loop. */
void workers_post(Workers *workers, Job *job);

/* Stops the watch and closes its descriptor on a worker. The kernel takes some 20 ms to close a
 * packet socket or an inotify instance. */
void workers_close_watch(Workers *workers, Watch *watch);

/* Finishes no more jobs, and starts only those of LANE_CLEANUP. Calls closed, on the loop, when all
 * have ended, or after 100 ms. From then on the loop is left alone. */
void workers_close(Workers *workers, LoopFunc closed, void *data);
