/* A loop's running timers, as a binary heap with the soonest on top. GLib's GSequence would do the
 * job, but it allocates a node each time, and every look starts and stops several timers. */
#pragma once

#include "loop/loop.h"

typedef GPtrArray TimerHeap;

/* Of timers that are due together, the one that was started first is the sooner. */
bool timer_is_sooner(const Timer *a, const Timer *b);

/* Returns NULL if the heap is empty. */
Timer *timer_heap_soonest(const TimerHeap *heap);

void timer_heap_add(TimerHeap *heap, Timer *timer);
void timer_heap_remove(TimerHeap *heap, Timer *timer);
