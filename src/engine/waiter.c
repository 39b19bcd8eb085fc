/* A waiter's life cycle, and how its decisions reach the caller. */
#include "engine/trace.h"
#include "engine/waiter-private.h"

/* An agent that has not answered yet is not reported as silent before this time has passed. Most
 * agents answer sooner, so a VM that is ready is not called silent first. */
enum {
    FIRST_CHANGE_MS = 500
};

/* Fills in what a user needs in order to connect to a VM that is ready. */
static void describe_access(const VmWaiter *waiter, Access *access)
{
    const ProbeTarget *open =
        waiter->ports ? port_search_target(waiter->ports, &waiter->open_address) : NULL;

    access_clear(access);
    if (open) {
        access->address = g_strdup(address_text(&open->address).text);
        access->port = open->port;
        if (open->relay)
            access->tunnel_command =
                observer_tunnel_command(open->relay, &open->address, open->port);
    }
    if (waiter->keys && key_search_keys(waiter->keys))
        access->host_keys = g_strdupv((char **)key_search_keys(waiter->keys));
    else if (waiter->keys)
        access->host_keys_problem = key_search_explain(waiter->keys);
}

static void announce(VmWaiter *waiter, const Decision *decision)
{
    const int64_t began = waiter->reporter->wait_reporter->began;
    const bool shows_agent_time =
        waiter->agent_since != NEVER && !request_is_one_look(waiter->request);
    const Circumstances circumstances = {
        .reason = decision->reason,
        .cause = decision->cause,
        .answered_ms = shows_agent_time ? (waiter->agent_since - began) / MILLISECONDS(1) : -1,
    };

    if (decision->status == GUESTIP_STATUS_READY)
        describe_access(waiter, &waiter->reporter->access);
    if (decision->final)
        vm_reporter_send_result(waiter->reporter, decision->status, waiter->verdict, circumstances);
    else
        vm_reporter_send_change(waiter->reporter, decision->status, waiter->verdict, circumstances);
}

/* Whether the caller has been told this already. Most looks change nothing, and wording the message
 * again for each would be most of the cost of an idle wait. */
static bool is_announced(const VmWaiter *waiter, const Decision *decision)
{
    const GuestipResult *latest = waiter->reporter->latest;
    return !decision->final && latest && latest->verdict == waiter->verdict &&
           latest->status == decision->status && latest->reason == decision->reason;
}

/* Whether a premature decision should be sent after all. Otherwise a display of progress would
 * leave the VM out for as long as its agent's first call takes. */
static bool first_change_is_due(VmWaiter *waiter, const Decision *decision)
{
    return waiter->request->mode == GUESTIP_MODE_WAIT && !waiter->reporter->latest &&
           decision->reason == REASON_AGENT_SILENT &&
           waiter_has_passed(waiter, waiter->started, MILLISECONDS(FIRST_CHANGE_MS));
}

/* The callback of the waiter's timer. The waiter may have been freed when it returns. */
static void reconsider(void *data)
{
    VmWaiter *waiter = data;
    const Evidence evidence = waiter_update_verdict(waiter);

    if (error_is(evidence.looks[TOPIC_MACHINE].error, REASON_NO_SUCH_VM)) {
        waiter->ended(waiter->data, WAITER_VANISHED);
        return;
    }

    const Decision decision = waiter_decide(waiter);
    if (decision.premature ? first_change_is_due(waiter, &decision)
                           : !is_announced(waiter, &decision))
        announce(waiter, &decision);
    message_free(decision.cause);

    if (decision.final && !decision.premature) {
        const bool refused = reason_is_refusal(decision.reason);
        waiter->ended(waiter->data, refused ? WAITER_REFUSED : WAITER_FINISHED);
    }
}

static void on_looked(void *data, Topic topic, bool changed)
{
    VmWaiter *waiter = data;

    if (changed)
        trace_look(waiter->reporter, waiter->observer, topic);
    waiter->evidence_changed |= changed;
    timer_start_within(&waiter->timer, 0);
}

static void subscribe(VmWaiter *waiter, Hypervisor *hypervisor, const FoundVm *vm)
{
    const Criteria *criteria = waiter->request->criteria;

    waiter->subscriber = (Subscriber){
        .topics = criteria_topics(criteria),
        .looked = on_looked,
        .data = waiter,
        .keeps_looking = !request_is_one_look(waiter->request),
        .wants_alias_names = criteria_names_alias(criteria),
        .wants_ipv6 = criteria_take_ipv6(criteria),
    };
    waiter->observer = observer_subscribe(hypervisor, vm, &waiter->subscriber);
    waiter->boot_count = observer_boot_count(waiter->observer);
    waiter->first_look = observer_refresh(waiter->observer, waiter->subscriber.topics);
}

VmWaiter *waiter_new(Hypervisor *hypervisor, const FoundVm *vm, VmReporter *reporter,
                     WaiterEndFunc ended, void *data)
{
    const GuestipRequest *request = reporter->wait_reporter->request;
    VmWaiter *waiter = g_new(VmWaiter, 1);

    *waiter = (VmWaiter){
        .request = request,
        .loop = hypervisor->engine->loop,
        .backend = hypervisor->backend,
        .reporter = reporter,
        .ended = ended,
        .data = data,
        .started = loop_now(hypervisor->engine->loop),
        .asking_since = NEVER,
        .agent_since = NEVER,
        .off_since = NEVER,

        /* A reboot that was ordered just before the wait may have the VM off for a moment. */
        .was_on = request->new_boot,
    };
    timer_init(&waiter->timer, waiter->loop, reconsider, waiter);
    subscribe(waiter, hypervisor, vm);

    if (request_port(request) != 0)
        waiter->ports =
            port_search_new(request_port(request), request->ssh, waiter->observer, &waiter->timer);
    if (request->host_keys != GUESTIP_HOST_KEYS_NONE)
        waiter->keys = key_search_new(request, hypervisor, waiter->observer, &waiter->timer);
    if (request->new_boot)
        waiter->new_boot =
            new_boot_new(waiter->observer, waiter->subscriber.topics, reporter, &waiter->timer);
    return waiter;
}

void waiter_free(VmWaiter *waiter)
{
    g_clear_pointer(&waiter->keys, key_search_free);
    observer_unsubscribe(waiter->observer, &waiter->subscriber);
    timer_stop(&waiter->timer);
    g_clear_pointer(&waiter->new_boot, new_boot_free);
    g_clear_pointer(&waiter->ports, port_search_free);
    g_clear_pointer(&waiter->settling, settle_timer_free);
    g_clear_pointer(&waiter->verdict, verdict_unref);
    g_free(waiter);
}

void waiter_cut_short(VmWaiter *waiter, GuestipStatus status)
{
    waiter->time_is_up = status == GUESTIP_STATUS_TIMEOUT;
    waiter_update_verdict(waiter);

    const Decision decision = waiter_decide_finally(waiter, status);
    announce(waiter, &decision);
    message_free(decision.cause);
}
