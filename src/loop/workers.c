/* Worker threads for calls that block. */
#include "loop/workers.h"

#include "util/lock.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#define CLOSING_TIME_LIMIT MILLISECONDS(100)

enum {
    CLEANUP_THREADS = 16
};

struct Workers {
    atomic_bool closing;

    GMutex lock;     /* guards the next two members */
    GQueue ended;    /* the jobs that wait for the loop to finish them */
    GSource *wakeup; /* runs finish_ended() on the loop; NULL once closed */

    /* Only the loop uses the rest. */
    GPtrArray *pools; /* of GThreadPool */
    GThreadPool *cleanup_pool;
    unsigned n_outstanding; /* jobs that were submitted, and have not come back yet */
    Timer closing_timer;
    LoopFunc closed;
    void *closed_data;
};

static void free_job(void *data)
{
    WorkerJob *job = data;
    job->type->free(job);
}

static void hand_back(Workers *workers, WorkerJob *job)
{
    g_mutex_lock(&workers->lock);
    if (workers->wakeup) {
        g_queue_push_tail(&workers->ended, g_steal_pointer(&job));
        g_source_set_ready_time(workers->wakeup, 0);
    }
    g_mutex_unlock(&workers->lock);

    if (job)
        free_job(job);
}

/* A job that writes to a server that has gone must not end the program with SIGPIPE. */
static void block_sigpipe(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static void run_job(Workers *workers, WorkerJob *job, bool is_wanted)
{
    block_sigpipe();
    if (is_wanted)
        job->type->run(job);
    hand_back(workers, job);
    workers_unref(workers);
}

static void run_unless_closing(void *job, void *data)
{
    Workers *workers = data;
    run_job(workers, job, !workers->closing);
}

static void run_cleanup(void *job, void *workers)
{
    run_job(workers, job, true);
}

static GQueue take_ended(Workers *workers)
{
    HOLD_LOCK(&workers->lock);
    const GQueue ended = workers->ended;

    g_queue_init(&workers->ended);
    g_source_set_ready_time(workers->wakeup, -1);
    return ended;
}

static gboolean finish_ended(void *data)
{
    Workers *workers = data;
    GQueue ended = take_ended(workers);

    for (WorkerJob *job; (job = g_queue_pop_head(&ended));) {
        if (job->was_submitted)
            workers->n_outstanding--;
        if (job->type->finish && !workers->closing)
            job->type->finish(job);
        free_job(job);
    }
    if (workers->closing && workers->n_outstanding == 0)
        timer_start(&workers->closing_timer, 0);
    return G_SOURCE_CONTINUE;
}

static gboolean dispatch(GSource *source, GSourceFunc callback, void *data)
{
    return callback(data);
}

/* Jobs that are still in the pool go on to be run or freed, and nothing waits for them. */
static void free_pool(void *pool)
{
    g_thread_pool_free(pool, false, false);
}

static void leave_loop(void *data)
{
    Workers *workers = data;

    g_mutex_lock(&workers->lock);
    g_autoptr(GSource) wakeup = g_steal_pointer(&workers->wakeup);
    g_mutex_unlock(&workers->lock);

    g_source_destroy(wakeup);
    g_queue_clear_full(&workers->ended, free_job);
    g_ptr_array_unref(workers->pools);
    free_pool(workers->cleanup_pool);
    workers->closed(workers->closed_data);
}

Workers *workers_new(Loop *loop, const int *pool_sizes, unsigned n_pools)
{
    static GSourceFuncs wakeup_funcs = { .dispatch = dispatch };
    Workers *workers = g_atomic_rc_box_new0(Workers);

    g_mutex_init(&workers->lock);
    workers->wakeup = g_source_new(&wakeup_funcs, sizeof(GSource));
    g_source_set_callback(workers->wakeup, finish_ended, workers, NULL);
    g_source_attach(workers->wakeup, loop_context(loop));
    timer_init(&workers->closing_timer, loop, leave_loop, workers);
    workers->cleanup_pool = g_thread_pool_new(run_cleanup, workers, CLEANUP_THREADS, false, NULL);
    workers->pools = g_ptr_array_new_with_free_func(free_pool);
    for (unsigned i = 0; i < n_pools; i++)
        g_ptr_array_add(workers->pools,
                        g_thread_pool_new(run_unless_closing, workers, pool_sizes[i], false, NULL));
    return workers;
}

Workers *workers_ref(Workers *workers)
{
    return g_atomic_rc_box_acquire(workers);
}

static void workers_clear(void *data)
{
    Workers *workers = data;
    g_mutex_clear(&workers->lock);
}

void workers_unref(Workers *workers)
{
    g_atomic_rc_box_release_full(workers, workers_clear);
}

void workers_set_pool_size(Workers *workers, unsigned pool, int size)
{
    g_thread_pool_set_max_threads(workers->pools->pdata[pool], size, NULL);
}

static void push_job(Workers *workers, GThreadPool *pool, WorkerJob *job)
{
    job->was_submitted = true;
    workers->n_outstanding++;
    workers_ref(workers);
    g_thread_pool_push(pool, job, NULL);
}

void workers_submit(Workers *workers, unsigned pool, WorkerJob *job)
{
    push_job(workers, workers->pools->pdata[pool], job);
}

void workers_submit_cleanup(Workers *workers, WorkerJob *job)
{
    push_job(workers, workers->cleanup_pool, job);
}

void workers_post(Workers *workers, WorkerJob *job)
{
    job->was_submitted = false;
    hand_back(workers, job);
}

typedef struct {
    WorkerJob job;
    int fd;
} CloseJob;

static void close_descriptor(WorkerJob *job)
{
    close(((CloseJob *)job)->fd);
}

static void free_close_job(WorkerJob *job)
{
    g_free(job);
}

void workers_close_watch(Workers *workers, Watch *watch)
{
    static const WorkerJobType type = { .run = close_descriptor, .free = free_close_job };
    if (watch->fd < 0)
        return;

    CloseJob *closing = g_new(CloseJob, 1);
    *closing = (CloseJob){ .job.type = &type, .fd = watch->fd };
    watch_stop(watch);
    workers_submit_cleanup(workers, &closing->job);
}

void workers_close(Workers *workers, LoopFunc closed, void *data)
{
    workers->closing = true;
    workers->closed = closed;
    workers->closed_data = data;
    timer_start(&workers->closing_timer, workers->n_outstanding > 0 ? CLOSING_TIME_LIMIT : 0);
}
