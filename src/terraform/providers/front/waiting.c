/* Waiting for a fronted VM, in the way that its provider describes. */
#include "terraform/providers/front/waiting.h"

#include "terraform/wait/advice.h"
#include "terraform/wait/shared-address.h"

/* Long enough to hear from an agent, or to call it silent. */
enum {
    LAST_LOOK_MILLISECONDS = 5000
};

VmWait *hypervisor_access_new_wait(const HypervisorAccess *hypervisor, const char *vm,
                                   GuestipMode mode, uint64_t timeout_ms, GError **error)
{
    g_autoptr(VmWait) wait = vm_wait_new(mode);
    g_autoptr(GuestipError) problem = NULL;
    GuestipRequest *request = vm_wait_get_request(wait);

    if (!guestip_request_add_vm(request, hypervisor->uri, vm ?: "", &problem) ||
        (hypervisor->sources &&
         !guestip_request_add_sources(request, hypervisor->sources, &problem))) {
        propagate_guestip_error(problem, error);
        return NULL;
    }
    guestip_request_set_second_best(request, true);
    /* To the library 0 means no limit, but no upstream provider means that. */
    if (mode == GUESTIP_MODE_WAIT)
        guestip_request_set_timeout(request, MAX(timeout_ms, 1));
    return g_steal_pointer(&wait);
}

bool front_request_can_wait(const FrontRequest *request)
{
    return request->hypervisor && !request->hypervisor->why_no_access;
}

bool upstream_wait_switch_off(const FrontRequest *request, bool is_create, TfValue *prior,
                              TfValue *wanted)
{
    const FrontedResource *resource = request->resource;

    if (!wanted || !resource->switch_off ||
        (request->hypervisor && request->hypervisor->why_no_access))
        return false;
    return resource->switch_off(tf_member(request->schema_trees, resource->added.name), is_create,
                                prior, wanted);
}

bool waiting_is_customised(const FrontRequest *request, const TfValue *state)
{
    g_autoptr(TfValue) own = additions_extract(request->additions, state);

    for (size_t i = 0; i < tf_count(own, request->resource->nics); i++) {
        if (block_has_rule_lists(tf_item(own, request->resource->nics, i)))
            return true;
    }
    return !tf_is_null(own, "ready");
}

/* The argument in which the user has asked for more than "an address", or NULL. */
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

static void store_outputs(const FrontRequest *request, TfValue *state, const GuestipResult *result)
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

static void store_nothing(const FrontRequest *request, TfValue *state)
{
    results_clear(state);
    if (front_request_can_wait(request))
        store_outputs(request, state, NULL);
}

static bool has_reason(const VmWait *wait, const char *reason)
{
    return g_strcmp0(guestip_result_get_reason(vm_wait_get_result(wait)), reason) == 0;
}

/* Sets *finished to a wait that has its result, or leaves it NULL if nothing is to be asked. */
static bool ask_hypervisor(const FrontRequest *request, const TfValue *state,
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
    if (user_condition && why)
        tf_warning(request->call, user_condition, "No address was waited for",
                   "The rules were not checked: %s.", why);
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
        warn_of_unchecked_rules(request, user_condition, settings.why_not_asked);
    if (!settings.is_off && !settings.why_not_asked && request->hypervisor &&
        request->hypervisor->why_no_access)
        tf_warning(request->call, NULL, "The wait was left to the provider",
                   "guestip's results, such as `address`, stay empty. %s",
                   request->hypervisor->why_no_access);
    if (!ask_hypervisor(request, state, &settings, GUESTIP_MODE_WAIT, &wait, &error))
        tf_error(request->call, user_condition, "Cannot wait for an address", "%s", error->message);
    if (wait && settings.may_lack_source && has_reason(wait, "no-source")) {
        warn_of_unchecked_rules(request, user_condition,
                                "nothing can report this guest's addresses");
        g_clear_pointer(&wait, vm_wait_free);
    }
    if (!wait) {
        store_nothing(request, state);
        return;
    }

    const GuestipResult *result = vm_wait_get_result(wait);
    vm_wait_store(wait, state);
    store_outputs(request, state, result);
    if (resource->after_wait && guestip_result_get_status(result) == GUESTIP_STATUS_READY)
        resource->after_wait(request->hypervisor, state, request->call->cancellable);
    vm_wait_report(wait, request->call, user_condition,
                   !user_condition && !settings.timeout_is_error);
}

/* Keeps each output that the prior state has, and tells whether it has them all. */
static bool keep_outputs(const FrontedResource *resource, const TfValue *prior, TfValue *state)
{
    bool has_all = true;

    for (const char *const *output = resource->outputs; *output; output++) {
        if (!tf_has_member(state, *output))
            continue;
        if (tf_is_null(prior, *output))
            has_all = false;
        else
            tf_set_member(state, *output, tf_value_copy(tf_member(prior, *output)));
    }
    return has_all;
}

static void warn_if_hypervisor_not_reached(FrontRequest *request, const VmWait *wait)
{
    if (!has_reason(wait, "denied") && !has_reason(wait, "untrusted") &&
        !has_reason(wait, "unreachable"))
        return;

    g_autofree char *message = tf_advice_message(vm_wait_get_result(wait), request->call->resource);
    tf_warning(request->call, NULL, "The VM's addresses were not refreshed", "%s", message);
}

void waiting_refresh(FrontRequest *request, const TfValue *prior, TfValue *state)
{
    const WaitSettings settings = request->resource->read_settings(state);
    g_autoptr(VmWait) wait = NULL;
    g_autoptr(GError) error = NULL;

    if (!request->hypervisor ||
        !ask_hypervisor(request, state, &settings, GUESTIP_MODE_GET, &wait, &error)) {
        if (error)
            tf_warning(request->call, NULL, "The VM's addresses were not refreshed", "%s",
                       error->message);
        keep_outputs(request->resource, prior, state);
        return;
    }
    if (!wait || (settings.may_lack_source && has_reason(wait, "no-source"))) {
        store_nothing(request, state);
        return;
    }

    warn_if_hypervisor_not_reached(request, wait);
    warn_of_shared_address(request->call, NULL, vm_wait_get_result(wait));
    const VmRefresh outcome = vm_wait_refresh(wait, state);
    const bool has_outputs = keep_outputs(request->resource, prior, state);
    if (outcome == VM_REFRESH_RENEWED || outcome == VM_REFRESH_LOST || !has_outputs)
        store_outputs(request, state, vm_wait_get_result(wait));
    if (tf_is_null(state, "addresses"))
        results_clear(state);
}
