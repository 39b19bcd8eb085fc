/* A binary heap of timers. Positions count from 1, so the children of n are 2n and 2n + 1. */
#include "loop/timer-heap.h"

static Timer *timer_at(const TimerHeap *heap, unsigned position)
{
    return heap->pdata[position - 1];
}

static void put(TimerHeap *heap, unsigned position, Timer *timer)
{
    heap->pdata[position - 1] = timer;
    timer->position = position;
}

bool timer_is_sooner(const Timer *a, const Timer *b)
{
    return a->due != b->due ? a->due < b->due : a->serial < b->serial;
}

/* Puts the timer in the vacant position, or as far above or below it as keeps the order. */
static void fill(TimerHeap *heap, unsigned position, Timer *timer)
{
    for (; position > 1 && timer_is_sooner(timer, timer_at(heap, position / 2)); position /= 2)
        put(heap, position, timer_at(heap, position / 2));

    for (unsigned child; (child = 2 * position) <= heap->len; position = child) {
        if (child < heap->len && timer_is_sooner(timer_at(heap, child + 1), timer_at(heap, child)))
            child++;
        if (timer_is_sooner(timer, timer_at(heap, child)))
            break;
        put(heap, position, timer_at(heap, child));
    }
    put(heap, position, timer);
}

Timer *timer_heap_soonest(const TimerHeap *heap)
{
    return heap->len > 0 ? timer_at(heap, 1) : NULL;
}

void timer_heap_add(TimerHeap *heap, Timer *timer)
{
    g_ptr_array_add(heap, timer);
    fill(heap, heap->len, timer);
}

void timer_heap_remove(TimerHeap *heap, Timer *timer)
{
    Timer *last = g_ptr_array_steal_index_fast(heap, heap->len - 1);

    if (last != timer)
        fill(heap, timer->position, last);
}
