/* A loop's running timers, as a binary heap. Each look starts and stops several, and a GSequence
 * would allocate a node each time. */
#pragma once

#include "loop/loop.h"

typedef GPtrArray TimerHeap;

/* Of timers that are due together, the one that was started first is the sooner. */
bool timer_is_sooner(const Timer *a, const Timer *b);

/* NULL if there is none. */
Timer *timer_heap_soonest(const TimerHeap *heap);

void timer_heap_add(TimerHeap *heap, Timer *timer);
void timer_heap_remove(TimerHeap *heap, Timer *timer);
