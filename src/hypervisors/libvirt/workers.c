/* Threads for calls that block, and their way back to the loop. */
#include "hypervisors/libvirt/workers.h"

#include "util/lock.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#define CLOSING_PATIENCE MILLISECONDS(100)

static const int lane_threads[N_LANES] = {
    [LANE_QUERY] = MAX_QUERIES,
    [LANE_AGENT] = MAX_AGENT_CALLS,
    [LANE_CLEANUP] = 16,
};

struct Workers {
    atomic_bool closing;

    GMutex lock; /* for these two */
    GQueue ended;
    GSource *doorbell; /* NULL once closed */

    /* The loop's own. */
    GThreadPool *pools[N_LANES];
    unsigned awaited; /* the jobs that closing waits for */
    Timer closing_timer;
    LoopFunc closed;
    void *closed_data;
};

/* One that was posted never had a worker. */
static bool is_awaited(const Job *job)
{
    return job->lane != N_LANES;
}

static void free_job(void *data)
{
    Job *job = data;
    job->type->free(job);
}

static void hand_back(Workers *workers, Job *job)
{
    g_mutex_lock(&workers->lock);
    if (workers->doorbell) {
        g_queue_push_tail(&workers->ended, g_steal_pointer(&job));
        g_source_set_ready_time(workers->doorbell, 0);
    }
    g_mutex_unlock(&workers->lock);

    if (job)
        free_job(job);
}

/* A write to a daemon that has gone must not end the program. */
static void block_sigpipe(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static void work(void *job_data, void *data)
{
    Job *job = job_data;
    Workers *workers = data;

    block_sigpipe();
    if (!workers->closing || job->lane == LANE_CLEANUP)
        job->type->run(job);
    hand_back(workers, job);
    workers_unref(workers);
}

static GQueue take_ended(Workers *workers)
{
    HOLD_LOCK(&workers->lock);
    const GQueue ended = workers->ended;

    g_queue_init(&workers->ended);
    g_source_set_ready_time(workers->doorbell, -1);
    return ended;
}

static gboolean finish_ended(void *data)
{
    Workers *workers = data;
    GQueue ended = take_ended(workers);

    for (Job *job; (job = g_queue_pop_head(&ended));) {
        if (is_awaited(job))
            workers->awaited--;
        if (job->type->finish && !workers->closing)
            job->type->finish(job);
        free_job(job);
    }
    if (workers->closing && workers->awaited == 0)
        timer_start(&workers->closing_timer, 0);
    return G_SOURCE_CONTINUE;
}

static gboolean dispatch(GSource *source, GSourceFunc callback, void *data)
{
    return callback(data);
}

static void leave_loop(void *data)
{
    Workers *workers = data;

    g_mutex_lock(&workers->lock);
    g_autoptr(GSource) doorbell = g_steal_pointer(&workers->doorbell);
    g_mutex_unlock(&workers->lock);

    g_source_destroy(doorbell);
    g_queue_clear_full(&workers->ended, free_job);
    for (int lane = 0; lane < N_LANES; lane++)
        g_thread_pool_free(workers->pools[lane], false, false);
    workers->closed(workers->closed_data);
}

Workers *workers_new(Loop *loop)
{
    static GSourceFuncs doorbell_funcs = { .dispatch = dispatch };
    Workers *workers = g_atomic_rc_box_new0(Workers);

    g_mutex_init(&workers->lock);
    workers->doorbell = g_source_new(&doorbell_funcs, sizeof(GSource));
    g_source_set_callback(workers->doorbell, finish_ended, workers, NULL);
    g_source_attach(workers->doorbell, loop_context(loop));
    timer_init(&workers->closing_timer, loop, leave_loop, workers);
    for (int lane = 0; lane < N_LANES; lane++)
        workers->pools[lane] = g_thread_pool_new(work, workers, lane_threads[lane], false, NULL);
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

void workers_submit(Workers *workers, Lane lane, Job *job)
{
    job->lane = lane;
    workers->awaited++;
    workers_ref(workers);
    g_thread_pool_push(workers->pools[lane], job, NULL);
}

void workers_post(Workers *workers, Job *job)
{
    job->lane = N_LANES;
    hand_back(workers, job);
}

typedef struct {
    Job job;
    int fd;
} Closure;

static void close_descriptor(Job *job)
{
    close(((Closure *)job)->fd);
}

static void free_closure(Job *job)
{
    g_free(job);
}

void workers_close_watch(Workers *workers, Watch *watch)
{
    static const JobType type = { .run = close_descriptor, .free = free_closure };
    if (watch->fd < 0)
        return;

    Closure *closure = g_new(Closure, 1);
    *closure = (Closure){ .job.type = &type, .fd = watch->fd };
    watch_stop(watch);
    workers_submit(workers, LANE_CLEANUP, &closure->job);
}

void workers_close(Workers *workers, LoopFunc closed, void *data)
{
    workers->closing = true;
    workers->closed = closed;
    workers->closed_data = data;
    timer_start(&workers->closing_timer, workers->awaited > 0 ? CLOSING_PATIENCE : 0);
}
