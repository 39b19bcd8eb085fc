/* The event loop on which the engine and the back ends run.
 *
 * It is a GMainContext with timers and descriptor watches of its own. GLib visits every source in
 * each iteration, which is too slow with a source for each of ten thousand VMs. So here all timers
 * share one source, and all descriptors share one epoll instance.
 *
 * Only loop_post() may be called from another thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Times and durations are in microseconds, on a clock that never goes back. */
#define MILLISECONDS(n) ((int64_t)(n)*1000)
#define SECONDS(n) ((int64_t)(n)*1000000)

typedef struct Loop Loop;
typedef void (*LoopFunc)(void *data);

/* Fails with a GFileError if the process has run out of descriptors or threads. */
Loop *loop_new(GError **error);

/* For tests: makes a loop whose clock moves only in loop_advance(), so that minutes of waiting take
 * no time. */
Loop *loop_new_with_fake_clock(void);

/* Moves the fake clock on by span, and runs all that falls due on the way, in order. */
void loop_advance(Loop *loop, int64_t span);

void loop_free(Loop *loop);

/* The thread that runs the loop makes this its thread-default context, so that tasks complete on
 * the loop. */
GMainContext *loop_context(const Loop *loop);
int64_t loop_now(const Loop *loop);

/* Has func called on the loop's thread, after this call has returned. */
void loop_post(Loop *loop, LoopFunc func, void *data);

/* A timer is embedded in its owner, which must stop it before being freed. It fires once for each
 * start, and never from inside the call that starts it. So a delay of 0 is the way to put work off
 * until the present callback has returned. */
typedef struct {
    Loop *loop;
    LoopFunc callback;
    void *data;
    int64_t due;
    uint64_t serial;
    GPtrArray *heap; /* NULL while stopped */
    unsigned position;
} Timer;

void timer_init(Timer *timer, Loop *loop, LoopFunc callback, void *data);

/* Starts the timer, or moves it to the new time if it is running. */
void timer_start(Timer *timer, int64_t delay);

/* Makes the timer fire within delay. If it is due sooner already, it stays as it is. */
void timer_start_within(Timer *timer, int64_t delay);

/* Returns whether that moment has come, and does not block. If it has not, the timer is set to fire
 * no later than then, so that its callback can ask again. */
bool timer_await(Timer *timer, int64_t moment);

void timer_stop(Timer *timer);
bool timer_is_running(const Timer *timer);

/* A watch reports that a descriptor is ready. It is embedded in its owner, which must stop it
 * before closing the descriptor or being freed. It is level-triggered, and may be started or
 * stopped from any callback. */
typedef void (*WatchFunc)(GIOCondition condition, void *data);

typedef struct {
    Loop *loop;
    WatchFunc ready;
    void *data;
    int fd; /* -1 while stopped */
} Watch;

void watch_init(Watch *watch, Loop *loop, WatchFunc ready, void *data);

/* Starts the watch, or changes its condition if it is running. G_IO_ERR and G_IO_HUP are always
 * reported. */
void watch_start(Watch *watch, int fd, GIOCondition condition);
void watch_stop(Watch *watch);

/* Stops the watch and closes its descriptor. Does nothing if the watch is stopped. */
void watch_close(Watch *watch);
