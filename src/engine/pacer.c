/* Sharing out a server's few agent calls among its VMs. */
#include "engine/pacer.h"

/* While responsive guests are queued too, only one silent guest is tried at a time. After each such
 * call, none is tried for this many times as long as the call took. So silent guests get a share of
 * the calls, but a small one. */
enum {
    SILENT_REST_FACTOR = 4
};

/* A guest that has answered will probably be asked again soon. So for this long after an answer,
 * silent guests may not take the last free call. */
enum {
    ANSWER_MEMORY_S = 5
};

struct Pacer {
    Loop *loop;
    unsigned limit;
    Timer dispatch;

    GQueue responsive; /* guests that answered last time, or have never been asked */
    GQueue silent;
    unsigned n_calls;
    unsigned n_silent_calls;
    int64_t silent_rest_until;
    int64_t keep_one_free_until;
};

static bool silent_guest_may_go(const Pacer *pacer)
{
    const int64_t now = loop_now(pacer->loop);

    if (pacer->responsive.length > 0)
        return pacer->n_silent_calls == 0 && now >= pacer->silent_rest_until;
    return pacer->n_silent_calls == 0 || pacer->n_silent_calls + 1 < pacer->limit ||
           now >= pacer->keep_one_free_until;
}

static GQueue *next_queue(Pacer *pacer)
{
    if (pacer->n_calls >= pacer->limit)
        return NULL;
    if (pacer->silent.length > 0 && silent_guest_may_go(pacer))
        return &pacer->silent;
    return pacer->responsive.length > 0 ? &pacer->responsive : NULL;
}

static void dispatch(void *data)
{
    Pacer *pacer = data;
    GQueue *queue = NULL;

    while ((queue = next_queue(pacer))) {
        PacedCall *call = g_queue_pop_head_link(queue)->data;
        call->is_under_way = true;
        call->began = loop_now(pacer->loop);
        pacer->n_calls++;
        pacer->n_silent_calls += call->silent;
        call->begin(call->data);
    }

    if (pacer->silent.length > 0 && pacer->n_calls < pacer->limit)
        timer_start_within(&pacer->dispatch, pacer->keep_one_free_until - loop_now(pacer->loop));
}

Pacer *pacer_new(Loop *loop, unsigned limit)
{
    Pacer *pacer = g_new0(Pacer, 1);
    pacer->loop = loop;
    pacer->limit = limit > 0 ? limit : G_MAXUINT;
    timer_init(&pacer->dispatch, loop, dispatch, pacer);
    return pacer;
}

void pacer_free(void *data)
{
    Pacer *pacer = data;
    timer_stop(&pacer->dispatch);
    g_free(pacer);
}

static GQueue *queue_of(const PacedCall *call)
{
    return call->silent ? &call->pacer->silent : &call->pacer->responsive;
}

void pacer_request(Pacer *pacer, PacedCall *call, bool silent)
{
    call->pacer = pacer;
    call->silent = silent;
    call->link = (GList){ .data = call };
    g_queue_push_tail_link(queue_of(call), &call->link);
    timer_start_within(&pacer->dispatch, 0);
}

static void end_call(Pacer *pacer, const PacedCall *call, bool answered)
{
    const int64_t now = loop_now(pacer->loop);

    pacer->n_calls--;
    pacer->n_silent_calls -= call->silent;
    if (answered)
        pacer->keep_one_free_until = now + SECONDS(ANSWER_MEMORY_S);
    else
        pacer->silent_rest_until = now + SILENT_REST_FACTOR * (now - call->began);
    timer_start_within(&pacer->dispatch, 0);
}

void pacer_release(PacedCall *call, bool answered)
{
    if (call->is_under_way)
        end_call(call->pacer, call, answered);
    else if (call->pacer)
        g_queue_unlink(queue_of(call), &call->link);
    call->pacer = NULL;
    call->is_under_way = false;
}

bool pacer_call_is_queued(const PacedCall *call)
{
    return call->pacer && !call->is_under_way;
}
