/* The engine's event loop: a GMainContext with timers and descriptor watches that stay cheap by the
 * ten thousand. GLib visits every source in each iteration, so each kind here is one source.
 *
 * Only loop_post() may be called from another thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Times and spans are microseconds, on a clock that never goes back. */
#define MILLISECONDS(n) ((int64_t)(n)*1000)
#define SECONDS(n) ((int64_t)(n)*1000000)

typedef struct Loop Loop;
typedef void (*LoopFunc)(void *data);

/* Fails with a GFileError when descriptors or threads run out. */
Loop *loop_new(GError **error);

/* A loop whose clock moves only in loop_advance(), so that tests take no time. */
Loop *loop_new_with_fake_clock(void);

/* Runs all that is due in the next span, in order. */
void loop_advance(Loop *loop, int64_t span);

void loop_free(Loop *loop);

/* It is the thread-default context of the thread that runs the loop. */
GMainContext *loop_context(const Loop *loop);
int64_t loop_now(const Loop *loop);

/* Calls func on the loop's thread, later. */
void loop_post(Loop *loop, LoopFunc func, void *data);

/* A timer lives inside its owner, who must stop it before going away. It rings once for each start,
 * and never from inside the call that starts it. */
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
void timer_start(Timer *timer, int64_t delay);

/* Like timer_start(), but never puts off a timer that is due sooner. */
void timer_start_within(Timer *timer, int64_t delay);

/* Returns whether that moment has come; if not, the timer rings no later than then. */
bool timer_await(Timer *timer, int64_t moment);

void timer_stop(Timer *timer);
bool timer_is_running(const Timer *timer);

/* A watch lives inside its owner, who must stop it before closing the descriptor or going away.
 * It is level-triggered, and may be started or stopped from any callback. */
typedef void (*WatchFunc)(GIOCondition condition, void *data);

typedef struct {
    Loop *loop;
    WatchFunc ready;
    void *data;
    int fd; /* -1 while stopped */
} Watch;

void watch_init(Watch *watch, Loop *loop, WatchFunc ready, void *data);

/* Also changes the condition of a running watch. G_IO_ERR and G_IO_HUP are always reported. */
void watch_start(Watch *watch, int fd, GIOCondition condition);
void watch_stop(Watch *watch);

/* Stops the watch and closes its descriptor, if it runs. */
void watch_close(Watch *watch);
