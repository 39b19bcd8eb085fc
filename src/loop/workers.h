/* Worker threads for calls that block. A job runs on a worker, and its result is then handed back
 * to the event loop.
 *
 * A blocked call may be impossible to cancel, so a worker is never joined. A job that ends after
 * the workers were closed is freed, and nobody learns of its result. */
#pragma once

#include "loop/loop.h"

/* It is reference-counted, so that threads that outlive the loop can still hold it. */
typedef struct Workers Workers;
typedef struct WorkerJob WorkerJob;

typedef struct {
    /* Does the blocking work, on a worker. */
    void (*run)(WorkerJob *job);

    /* Uses the result, on the loop. It is optional, and is skipped once the workers are closed. */
    void (*finish)(WorkerJob *job);

    /* Frees the job. It is always called, and may be called on any thread. */
    void (*free)(WorkerJob *job);
} WorkerJobType;

/* Make this the first member of the structure that holds a job's arguments and results. */
struct WorkerJob {
    const WorkerJobType *type;
    bool was_submitted; /* private to workers.c */
};

/* Makes n_pools thread pools, of which pool i runs at most pool_sizes[i] jobs at a time. Jobs that
 * hang in one pool do not hold up those of another. Threads start when they are first needed. */
Workers *workers_new(Loop *loop, const int *pool_sizes, unsigned n_pools);
Workers *workers_ref(Workers *workers);
void workers_unref(Workers *workers);

/* Changes how many jobs the pool with that index runs at a time. Running jobs are not affected. */
void workers_set_pool_size(Workers *workers, unsigned pool, int size);

/* Queues a job in the pool with that index, and takes it over. */
void workers_submit(Workers *workers, unsigned pool, WorkerJob *job);

/* Queues a job that releases something. Such jobs have a pool of their own, and are run even after
 * workers_close(). */
void workers_submit_cleanup(Workers *workers, WorkerJob *job);

/* Has the loop finish a job that has nothing to run. Any thread may call this. */
void workers_post(Workers *workers, WorkerJob *job);

/* Stops the watch, if it runs, and closes its descriptor on a worker. This is for packet sockets
 * and inotify instances, each of which the kernel takes some 20 ms to close. */
void workers_close_watch(Workers *workers, Watch *watch);

/* From now on no job is finished, and only cleanup jobs are started. Calls `closed` on the loop
 * when all jobs have ended, or after 100 ms. After that call the workers never touch the loop. */
void workers_close(Workers *workers, LoopFunc closed, void *data);
