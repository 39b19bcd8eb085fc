/* Runs the wait for a VM, in the way that its FrontedResource describes. */
#include "terraform/providers/front/waiting.h"

/* The time limit after the upstream provider's own wait has run out. It is long enough to hear from
 * an agent, or to call it silent. */
enum {
    LAST_LOOK_MILLISECONDS = 5000
};

bool waiting_is_customised(const FrontRequest *request, const TfValue *state)
{
    g_autoptr(TfValue) own = additions_extract(request->additions, state);

    for (size_t i = 0; i < tf_count(own, request->resource->nics); i++) {
        if (block_has_rule_lists(tf_item(own, request->resource->nics, i)))
            return true;
    }
    return !tf_is_null(own, "ready");
}

/* Gives the path of the argument in which the user has asked for more than "an address", or NULL if
 * there is none. A failed wait is then an error, which points at that argument. */
static const char *find_user_condition(const FrontRequest *request, const TfValue *state)
{
    g_autoptr(TfValue) own = additions_extract(request->additions, state);

    if (conditions_have_rules(tf_get(own, request->resource->nics)))
        return request->resource->nics;
    return ready_first_demand(tf_get(own, "ready")) ? "ready" : NULL;
}

void waiting_check(FrontRequest *request, const TfValue *planned)
{
    const char *user_condition = find_user_condition(request, planned);

    request->call->config = planned;
    if (user_condition && request->hypervisor && request->hypervisor->why_no_access)
        tf_error(request->call, user_condition, "guestip cannot wait with this provider block",
                 "%s", request->hypervisor->why_no_access);
    if (request->resource->lacks_host_keys && tf_get_bool(planned, "ready.read_host_keys"))
        tf_error(request->call, "ready.read_host_keys", "Host keys cannot be read here",
                 "They are read through a QEMU guest agent, which this kind of guest does not "
                 "have. Leave `read_host_keys` out.");
    ready_validate_settle(request->call, tf_get(planned, "ready"),
                          request->resource->read_settings(planned).timeout_ms);
}

void waiting_store_outputs(const FrontRequest *request, TfValue *state, const GuestipResult *result)
{
    const FrontedResource *resource = request->resource;
    const TfValue *schema_tree = tf_member(request->schema_trees, resource->added.name);

    if (resource->store_outputs)
        resource->store_outputs(state, result);
    for (const char *const *output = resource->outputs; *output; output++) {
        if (!tf_has_member(schema_tree, *output))
            tf_remove_member(state, *output);
    }
}

void waiting_store_nothing(const FrontRequest *request, TfValue *state)
{
    results_clear(state);
    if (front_request_can_wait(request))
        waiting_store_outputs(request, state, NULL);
}

bool waiting_lacks_source(const WaitSettings *settings, const VmWait *wait)
{
    return settings->may_lack_source &&
           g_strcmp0(guestip_result_get_reason(vm_wait_get_result(wait)), "no-source") == 0;
}

bool waiting_ask_hypervisor(const FrontRequest *request, const TfValue *state,
                            const WaitSettings *settings, GuestipMode mode, VmWait **finished,
                            GError **error)
{
    const TfValue *ready = tf_get(state, "ready");
    bool needed = false;

    if (settings->is_off || settings->why_not_asked || !front_request_can_wait(request))
        return true;

    g_autoptr(VmWait) wait = hypervisor_access_new_wait(request->hypervisor, settings->vm, mode,
                                                        settings->timeout_ms, error);
    if (!wait || !ready_apply(ready, wait, error) ||
        !request->resource->add_conditions(state, wait, &needed, error))
        return false;
    if (!needed && !vm_wait_has_conditions(wait) && !ready_first_demand(ready))
        return true;
    if (!vm_wait_run(wait, request->hypervisor->client, request->call->cancellable, error))
        return false;
    *finished = g_steal_pointer(&wait);
    return true;
}

static void warn_of_unchecked_rules(FrontRequest *request, const char *user_condition,
                                    const char *why)
{
    if (user_condition)
        tf_warning(request->call, user_condition, "No address was waited for",
                   "The rules were not checked: %s.", why);
}

static void warn_if_not_waiting(FrontRequest *request, const WaitSettings *settings,
                                const char *user_condition)
{
    if (settings->why_not_asked)
        warn_of_unchecked_rules(request, user_condition, settings->why_not_asked);
    else if (request->hypervisor && request->hypervisor->why_no_access)
        tf_warning(request->call, NULL, "The wait was left to the provider",
                   "guestip's results, such as `address`, stay empty. %s",
                   request->hypervisor->why_no_access);
}

void waiting_run(FrontRequest *request, TfValue *state, bool upstream_timed_out)
{
    const FrontedResource *resource = request->resource;
    const char *user_condition = find_user_condition(request, state);
    WaitSettings settings = resource->read_settings(state);
    g_autoptr(VmWait) wait = NULL;
    g_autoptr(GError) error = NULL;

    if (upstream_timed_out && !user_condition)
        settings.timeout_ms = LAST_LOOK_MILLISECONDS;
    if (!settings.is_off)
        warn_if_not_waiting(request, &settings, user_condition);
    if (!waiting_ask_hypervisor(request, state, &settings, GUESTIP_MODE_WAIT, &wait, &error))
        tf_error(request->call, user_condition, "Cannot wait for an address", "%s", error->message);
    if (wait && waiting_lacks_source(&settings, wait)) {
        warn_of_unchecked_rules(request, user_condition,
                                "nothing can report this guest's addresses");
        g_clear_pointer(&wait, vm_wait_free);
    }
    if (!wait) {
        waiting_store_nothing(request, state);
        return;
    }

    const GuestipResult *result = vm_wait_get_result(wait);
    vm_wait_store(wait, state);
    waiting_store_outputs(request, state, result);
    if (resource->after_wait && guestip_result_get_status(result) == GUESTIP_STATUS_READY)
        resource->after_wait(request->hypervisor, state, request->call->cancellable);
    vm_wait_report(wait, request->call, user_condition,
                   !user_condition && !settings.timeout_is_error);
}
