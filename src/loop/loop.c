/* The event loop: one GSource for all timers, and another for all descriptors. */
#include "loop/loop.h"

#include "loop/resources.h"
#include "loop/timer-heap.h"

#include <errno.h>
#include <gio/gio.h>
#include <sys/epoll.h>
#include <unistd.h>

/* How many timers or descriptors one dispatch handles before other sources get their turn. */
enum {
    BATCH = 64
};

enum {
    /* The loop and GLib take four descriptors. Without the rest, no wait could reach its first
     * server. */
    DESCRIPTORS_NEEDED = 12,
    /* These are GLib's worker thread, the loop's own, and one that resolves host names. */
    THREADS_NEEDED = 3,
};

G_STATIC_ASSERT((int)G_IO_IN == (int)EPOLLIN && (int)G_IO_OUT == (int)EPOLLOUT &&
                (int)G_IO_ERR == (int)EPOLLERR && (int)G_IO_HUP == (int)EPOLLHUP);

typedef struct {
    GSource source;
    Loop *loop;
} LoopSource;

struct Loop {
    GMainContext *context;

    GSource *timer_source;
    /* Most timers are started with no delay. They have a heap of their own, so that each need not
     * be sifted past all the delayed ones. */
    TimerHeap *immediate_timers;
    TimerHeap *delayed_timers;
    uint64_t timer_serial;
    bool fake_clock;
    int64_t fake_now;

    GSource *watch_source;
    int epoll_fd;
    struct epoll_event batch[BATCH]; /* in dispatch; watch_stop() clears its entries */
    int batch_size;
};

static Timer *soonest_timer(const Loop *loop)
{
    Timer *immediate = timer_heap_soonest(loop->immediate_timers);
    Timer *delayed = timer_heap_soonest(loop->delayed_timers);

    return !immediate || (delayed && timer_is_sooner(delayed, immediate)) ? delayed : immediate;
}

static gboolean prepare_timers(GSource *source, gint *timeout)
{
    const Loop *loop = ((LoopSource *)source)->loop;
    const Timer *timer = soonest_timer(loop);

    *timeout = -1;
    if (!timer)
        return false;

    const int64_t remaining = timer->due - loop_now(loop);
    if (remaining > 0)
        *timeout = (gint)MIN((remaining + 999) / 1000, G_MAXINT);
    return remaining <= 0;
}

static gboolean check_timers(GSource *source)
{
    gint timeout = 0;
    return prepare_timers(source, &timeout);
}

static gboolean dispatch_timers(GSource *source, GSourceFunc callback, void *data)
{
    Loop *loop = ((LoopSource *)source)->loop;
    const int64_t now = loop_now(loop);

    for (int i = 0; i < BATCH; i++) {
        Timer *timer = soonest_timer(loop);
        if (!timer || timer->due > now)
            break;
        timer_stop(timer);
        timer->callback(timer->data);
    }
    return G_SOURCE_CONTINUE;
}

static gboolean dispatch_watches(GSource *source, GSourceFunc callback, void *data)
{
    Loop *loop = ((LoopSource *)source)->loop;

    loop->batch_size = epoll_wait(loop->epoll_fd, loop->batch, BATCH, 0);
    for (int i = 0; i < loop->batch_size; i++) {
        const Watch *watch = loop->batch[i].data.ptr;
        if (watch)
            watch->ready((GIOCondition)loop->batch[i].events, watch->data);
    }
    loop->batch_size = 0;
    return G_SOURCE_CONTINUE;
}

static GSource *attach_source(Loop *loop, GSourceFuncs *funcs)
{
    GSource *source = g_source_new(funcs, sizeof(LoopSource));
    ((LoopSource *)source)->loop = loop;
    g_source_attach(source, loop->context);
    return source;
}

/* GLib makes its default context and its worker thread on first use, and aborts if it cannot. So
 * they are made now, while it is known that they can be. GTask's type starts that thread. */
static bool prepare_glib(GError **error)
{
    if (!resources_check_descriptors(DESCRIPTORS_NEEDED, error) ||
        !resources_check_threads(THREADS_NEEDED, error))
        return false;

    g_main_context_default();
    g_type_ensure(G_TYPE_TASK);
    return true;
}

Loop *loop_new(GError **error)
{
    static GSourceFuncs timer_funcs = {
        .prepare = prepare_timers,
        .check = check_timers,
        .dispatch = dispatch_timers,
    };
    static GSourceFuncs watch_funcs = { .dispatch = dispatch_watches };

    if (!prepare_glib(error))
        return NULL;

    const int epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (epoll_fd < 0) {
        const int problem = errno;
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(problem),
                    "cannot make an event loop: %s", g_strerror(problem));
        return NULL;
    }

    Loop *loop = g_new0(Loop, 1);
    loop->context = g_main_context_new();
    loop->immediate_timers = g_ptr_array_new();
    loop->delayed_timers = g_ptr_array_new();
    loop->timer_source = attach_source(loop, &timer_funcs);
    loop->epoll_fd = epoll_fd;
    loop->watch_source = attach_source(loop, &watch_funcs);
    g_source_add_unix_fd(loop->watch_source, epoll_fd, G_IO_IN);
    return loop;
}

Loop *loop_new_with_fake_clock(void)
{
    Loop *loop = loop_new(NULL);
    if (loop)
        loop->fake_clock = true;
    return loop;
}

void loop_advance(Loop *loop, int64_t span)
{
    const int64_t end = loop->fake_now + span;

    for (;;) {
        if (g_main_context_iteration(loop->context, false))
            continue;

        const Timer *timer = soonest_timer(loop);
        if (!timer || timer->due > end)
            break;
        loop->fake_now = timer->due;
    }
    loop->fake_now = end;
}

void loop_free(Loop *loop)
{
    g_source_destroy(loop->timer_source);
    g_source_unref(loop->timer_source);
    g_source_destroy(loop->watch_source);
    g_source_unref(loop->watch_source);
    g_ptr_array_unref(loop->immediate_timers);
    g_ptr_array_unref(loop->delayed_timers);
    close(loop->epoll_fd);
    g_main_context_unref(loop->context);
    g_free(loop);
}

GMainContext *loop_context(const Loop *loop)
{
    return loop->context;
}

int64_t loop_now(const Loop *loop)
{
    return loop->fake_clock ? loop->fake_now : g_get_monotonic_time();
}

typedef struct {
    LoopFunc func;
    void *data;
} Posted;

static gboolean run_posted(void *data)
{
    const Posted *posted = data;
    posted->func(posted->data);
    return G_SOURCE_REMOVE;
}

void loop_post(Loop *loop, LoopFunc func, void *data)
{
    const Posted posted = { func, data };
    g_autoptr(GSource) source = g_idle_source_new();

    g_source_set_priority(source, G_PRIORITY_DEFAULT);
    g_source_set_callback(source, run_posted, g_memdup2(&posted, sizeof posted), g_free);
    g_source_attach(source, loop->context);
}

void timer_init(Timer *timer, Loop *loop, LoopFunc callback, void *data)
{
    *timer = (Timer){ .loop = loop, .callback = callback, .data = data };
}

void timer_start(Timer *timer, int64_t delay)
{
    Loop *loop = timer->loop;

    timer_stop(timer);
    timer->due = loop_now(loop) + MAX(delay, 0);
    timer->serial = loop->timer_serial++;
    timer->heap = delay > 0 ? loop->delayed_timers : loop->immediate_timers;
    timer_heap_add(timer->heap, timer);
}

void timer_start_within(Timer *timer, int64_t delay)
{
    if (!timer_is_running(timer) || timer->due > loop_now(timer->loop) + delay)
        timer_start(timer, delay);
}

bool timer_await(Timer *timer, int64_t moment)
{
    const int64_t remaining = moment - loop_now(timer->loop);
    if (remaining > 0)
        timer_start_within(timer, remaining);
    return remaining <= 0;
}

void timer_stop(Timer *timer)
{
    if (timer_is_running(timer))
        timer_heap_remove(g_steal_pointer(&timer->heap), timer);
}

bool timer_is_running(const Timer *timer)
{
    return timer->heap != NULL;
}

void watch_init(Watch *watch, Loop *loop, WatchFunc ready, void *data)
{
    *watch = (Watch){ .loop = loop, .ready = ready, .data = data, .fd = -1 };
}

void watch_start(Watch *watch, int fd, GIOCondition condition)
{
    struct epoll_event event = { .events = condition, .data.ptr = watch };

    if (watch->fd != fd)
        watch_stop(watch);
    epoll_ctl(watch->loop->epoll_fd, watch->fd == fd ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, fd, &event);
    watch->fd = fd;
}

void watch_stop(Watch *watch)
{
    Loop *loop = watch->loop;
    if (watch->fd < 0)
        return;

    epoll_ctl(loop->epoll_fd, EPOLL_CTL_DEL, watch->fd, NULL);
    watch->fd = -1;
    for (int i = 0; i < loop->batch_size; i++) {
        if (loop->batch[i].data.ptr == watch)
            loop->batch[i].data.ptr = NULL;
    }
}

void watch_close(Watch *watch)
{
    const int fd = watch->fd;

    watch_stop(watch);
    if (fd >= 0)
        close(fd);
}
