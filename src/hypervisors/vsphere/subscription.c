/* Keeps an inventory current by calling WaitForUpdatesEx again and again. */
#include "hypervisors/vsphere/subscription.h"

#include "hypervisors/vsphere/server-objects.h"

enum {
    /* The server holds a poll for this long if nothing changes. A lost reply is noticed only after
     * that time, so it is short. Each poll also keeps the session alive. */
    POLL_SECONDS = 10,
    /* Without this limit, a server may send more at once than a reply may hold. */
    VMS_PER_PAGE = 100,
    /* A server that ends polls early, with nothing to say, is not asked more often than this. */
    EMPTY_POLL_PAUSE_MS = 250,
    /* The next poll waits this long, so that the changes are judged and reported first. */
    PAUSE_AFTER_CHANGES_MS = 5,
    /* A cancellation can reach the server before its poll does, so it is repeated. */
    CANCEL_AGAIN_MS = 500,

    SHORTEST_PAUSE_MS = 100,
    LONGEST_PAUSE_MS = 5000,
    /* The pause after a refused login is long, since repeated failures lock the account. */
    PAUSE_AFTER_REFUSAL_S = 60,
    /* After a session that lasted this long, the pause starts again from the shortest. */
    HEALTHY_SESSION_S = 10,
};

/* The state that lasts as long as one session. */
typedef struct {
    bool begun;
    int64_t begun_at;
    char *objects[N_OBJECTS];
    VsphereObject n_objects;
    bool lacks_new_properties;

    char *version;
    bool is_complete;  /* the last reply was not truncated */
    bool was_complete; /* the first reading has ended */
    bool is_behind;    /* a catch-up is wanted, so the next poll must not wait */
    bool is_catching_up;
    bool is_waiting; /* the poll under way may be held by the server */
    int64_t polled_at;

    VsphereInventory *inventory;
    GString *additions; /* to OBJECT_FOLLOWED_VMS, not yet sent */
} SessionState;

struct VsphereSubscription {
    VsphereSession *session;
    Loop *loop;
    VsphereSubscriptionListener listener;
    SessionState state;

    GError *error;
    int64_t last_pause;
    Timer pause;
    Timer next_poll;
    Timer cancellation;
    Timer addition;
};

static void clear_state(VsphereSubscription *subscription)
{
    SessionState *state = &subscription->state;

    timer_stop(&subscription->next_poll);
    timer_stop(&subscription->cancellation);
    timer_stop(&subscription->addition);
    for (int i = 0; i < N_OBJECTS; i++)
        g_free(state->objects[i]);
    g_free(state->version);
    g_clear_pointer(&state->inventory, vsphere_inventory_free);
    if (state->additions)
        g_string_free(state->additions, true);
    *state = (SessionState){ 0 };
}

static int64_t next_pause(VsphereSubscription *subscription)
{
    if (error_is_refusal(subscription->error))
        return SECONDS(PAUSE_AFTER_REFUSAL_S);
    if (subscription->state.was_complete &&
        loop_now(subscription->loop) - subscription->state.begun_at > SECONDS(HEALTHY_SESSION_S))
        subscription->last_pause = 0;

    subscription->last_pause = CLAMP(2 * subscription->last_pause, MILLISECONDS(SHORTEST_PAUSE_MS),
                                     MILLISECONDS(LONGEST_PAUSE_MS));
    return subscription->last_pause;
}

void vsphere_subscription_fail(VsphereSubscription *subscription, const GError *error)
{
    const bool has_expired = subscription->state.was_complete &&
                             (g_error_matches(error, VSPHERE_FAULT, FAULT_STATE_LOST) ||
                              g_error_matches(error, VSPHERE_FAULT, FAULT_NOT_FOUND));

    g_clear_error(&subscription->error);
    if (!has_expired)
        subscription->error = vsphere_soap_error_to_reason(error);
    timer_start(&subscription->pause, next_pause(subscription));

    clear_state(subscription);
    vsphere_session_end(subscription->session);
    subscription->listener.lost(subscription->listener.data, subscription->error);
}

static void fail_for_lack_of(VsphereSubscription *subscription, const char *what)
{
    g_autoptr(GError) error =
        g_error_new(REASON_ERROR, REASON_BAD_REPLY, "vSphere's reply lacks %s.", what);
    vsphere_subscription_fail(subscription, error);
}

static void on_pause_ended(void *data)
{
    VsphereSubscription *subscription = data;
    subscription->listener.pause_ended(subscription->listener.data);
}

static void on_updates(const xmlNode *updates, const GError *error, void *data);

static void poll_now(void *data)
{
    VsphereSubscription *subscription = data;
    SessionState *state = &subscription->state;

    state->is_catching_up |= state->is_behind;
    state->is_behind = false;
    state->is_waiting = state->is_complete && !state->is_catching_up;
    state->polled_at = loop_now(subscription->loop);

    const int seconds = state->is_waiting ? POLL_SECONDS : 0;
    g_autoptr(GString) arguments = g_string_new(NULL);
    vsphere_soap_add_text(arguments, "version", state->version ? state->version : "");
    g_string_append_printf(arguments,
                           "<options><maxWaitSeconds>%d</maxWaitSeconds>"
                           "<maxObjectUpdates>%d</maxObjectUpdates></options>",
                           seconds, VMS_PER_PAGE);

    const VsphereCall call = { "WaitForUpdatesEx", "PropertyCollector",
                               state->objects[OBJECT_COLLECTOR], arguments->str, seconds };
    vsphere_session_call(subscription->session, &call, on_updates, subscription);
}

static void schedule_poll(VsphereSubscription *subscription, bool had_changes)
{
    const SessionState *state = &subscription->state;
    const int64_t spent = loop_now(subscription->loop) - state->polled_at;

    if (state->is_behind || !state->is_complete)
        timer_start(&subscription->next_poll, 0);
    else if (had_changes)
        timer_start(&subscription->next_poll, MILLISECONDS(PAUSE_AFTER_CHANGES_MS));
    else
        timer_start(&subscription->next_poll, MAX(0, MILLISECONDS(EMPTY_POLL_PAUSE_MS) - spent));
}

static bool take_updates(VsphereSubscription *subscription, const xmlNode *updates)
{
    SessionState *state = &subscription->state;
    const char *version = vsphere_soap_field(updates, "version");
    g_autoptr(GError) error = NULL;

    if (!version) {
        fail_for_lack_of(subscription, "the version of its updates");
        return false;
    }
    if (!vsphere_inventory_apply(state->inventory, updates, state->objects[OBJECT_DETAILS_FILTER],
                                 &error)) {
        vsphere_subscription_fail(subscription, error);
        return false;
    }
    g_free(state->version);
    state->version = g_strdup(version);
    return true;
}

static void on_updates(const xmlNode *updates, const GError *error, void *data)
{
    VsphereSubscription *subscription = data;
    SessionState *state = &subscription->state;
    const bool was_waiting = state->is_waiting;

    state->is_waiting = false;
    timer_stop(&subscription->cancellation);
    if (g_error_matches(error, VSPHERE_FAULT, FAULT_CANCELLED)) {
        schedule_poll(subscription, false);
        return;
    }
    if (error) {
        vsphere_subscription_fail(subscription, error);
        return;
    }
    if (updates && !take_updates(subscription, updates))
        return;

    state->is_complete = !vsphere_soap_flag(updates, "truncated");
    state->was_complete |= state->is_complete;
    state->is_catching_up &= !state->is_complete;
    schedule_poll(subscription, !was_waiting || xml_child(updates, "filterSet"));

    if (vsphere_subscription_inventory(subscription)) {
        g_clear_error(&subscription->error);
        subscription->listener.updated(subscription->listener.data);
        vsphere_inventory_clear_changes(state->inventory);
    }
}

static void on_side_call(const xmlNode *result, const GError *error, void *subscription)
{
    if (error)
        vsphere_subscription_fail(subscription, error);
}

static void cancel_poll(void *data)
{
    VsphereSubscription *subscription = data;
    const VsphereCall call = { "CancelWaitForUpdates", "PropertyCollector",
                               .id = subscription->state.objects[OBJECT_COLLECTOR] };

    vsphere_session_call(subscription->session, &call, on_side_call, subscription);
    timer_start(&subscription->cancellation, MILLISECONDS(CANCEL_AGAIN_MS));
}

static void send_additions(void *data)
{
    VsphereSubscription *subscription = data;
    const VsphereCall call = { "ModifyListView", "ListView",
                               subscription->state.objects[OBJECT_FOLLOWED_VMS],
                               .arguments = subscription->state.additions->str };

    vsphere_session_call(subscription->session, &call, on_side_call, subscription);
    g_string_truncate(subscription->state.additions, 0);
}

void vsphere_subscription_follow(VsphereSubscription *subscription, VsphereVmRecord *record)
{
    if (record->followed)
        return;

    record->followed = true;
    vsphere_soap_add_reference(subscription->state.additions, "add", "VirtualMachine", record->id);
    /* The call is delayed for a moment, so that VMs which were found together share it. */
    timer_start_within(&subscription->addition, MILLISECONDS(1));
}

static void on_created(const xmlNode *result, const GError *error, void *data);

static void create_next_object(VsphereSubscription *subscription)
{
    const SessionState *state = &subscription->state;

    if (state->n_objects == N_OBJECTS) {
        poll_now(subscription);
        return;
    }

    g_autoptr(GString) arguments = g_string_new(NULL);
    VsphereCall call = vsphere_object_creation_call(state->n_objects, state->objects,
                                                    vsphere_session_services(subscription->session),
                                                    state->lacks_new_properties, arguments);
    call.arguments = arguments->str;
    vsphere_session_call(subscription->session, &call, on_created, subscription);
}

static void on_created(const xmlNode *result, const GError *error, void *data)
{
    VsphereSubscription *subscription = data;
    SessionState *state = &subscription->state;

    if (g_error_matches(error, VSPHERE_FAULT, FAULT_INVALID_PROPERTY) &&
        !state->lacks_new_properties) {
        state->lacks_new_properties = true;
        create_next_object(subscription);
    } else if (error) {
        vsphere_subscription_fail(subscription, error);
    } else if (!result) {
        fail_for_lack_of(subscription, "the object that it was asked to make");
    } else {
        state->objects[state->n_objects++] = g_strdup(xml_text(result));
        create_next_object(subscription);
    }
}

static void on_logged_in(const xmlNode *result, const GError *error, void *subscription)
{
    if (error)
        vsphere_subscription_fail(subscription, error);
    else
        create_next_object(subscription);
}

void vsphere_subscription_catch_up(VsphereSubscription *subscription)
{
    SessionState *state = &subscription->state;

    if (vsphere_subscription_is_pausing(subscription) || state->is_behind)
        return;
    state->is_behind = true;

    if (!state->begun) {
        state->begun = true;
        state->begun_at = loop_now(subscription->loop);
        state->inventory = vsphere_inventory_new();
        state->additions = g_string_new(NULL);
        vsphere_session_log_in(subscription->session, on_logged_in, subscription);
    } else if (state->is_waiting) {
        cancel_poll(subscription);
    } else if (timer_is_running(&subscription->next_poll)) {
        timer_start_within(&subscription->next_poll, 0);
    }
}

VsphereSubscription *vsphere_subscription_new(VsphereSession *session, Loop *loop,
                                              const VsphereSubscriptionListener *listener)
{
    VsphereSubscription *subscription = g_new0(VsphereSubscription, 1);

    subscription->session = session;
    subscription->loop = loop;
    subscription->listener = *listener;
    timer_init(&subscription->pause, loop, on_pause_ended, subscription);
    timer_init(&subscription->next_poll, loop, poll_now, subscription);
    timer_init(&subscription->cancellation, loop, cancel_poll, subscription);
    timer_init(&subscription->addition, loop, send_additions, subscription);
    return subscription;
}

void vsphere_subscription_free(VsphereSubscription *subscription)
{
    clear_state(subscription);
    timer_stop(&subscription->pause);
    g_clear_error(&subscription->error);
    g_free(subscription);
}

VsphereInventory *vsphere_subscription_inventory(const VsphereSubscription *subscription)
{
    const SessionState *state = &subscription->state;
    return state->is_complete && !state->is_behind && !state->is_catching_up ? state->inventory
                                                                             : NULL;
}

const GError *vsphere_subscription_error(const VsphereSubscription *subscription)
{
    return subscription->error;
}

bool vsphere_subscription_is_pausing(const VsphereSubscription *subscription)
{
    return timer_is_running(&subscription->pause);
}
