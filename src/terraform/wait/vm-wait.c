/* Runs a resource's wait, and turns its result into state and diagnostics. */
#include "terraform/wait/vm-wait.h"

#include "terraform/wait/advice.h"
#include "terraform/wait/shared-address.h"
#include "terraform/wait/vm-wait-private.h"

VmWait *vm_wait_new(GuestipMode mode)
{
    VmWait *wait = g_new0(VmWait, 1);

    wait->mode = mode;
    wait->request = guestip_request_new(mode);
    wait->conditions = g_array_new(false, false, sizeof(NicCondition));
    return wait;
}

void vm_wait_free(VmWait *wait)
{
    if (!wait)
        return;
    guestip_request_free(wait->request);
    guestip_result_free(wait->result);
    g_array_unref(wait->conditions);
    g_free(wait);
}

GuestipMode vm_wait_get_mode(const VmWait *wait)
{
    return wait->mode;
}

GuestipRequest *vm_wait_get_request(VmWait *wait)
{
    return wait->request;
}

const GuestipResult *vm_wait_get_result(const VmWait *wait)
{
    return wait->result;
}

bool vm_wait_has_conditions(const VmWait *wait)
{
    return wait->conditions->len > 0;
}

static bool add_rules(GuestipRequest *request, GuestipFamily family, const TfValue *rules,
                      GuestipError **problem)
{
    for (size_t i = 0; i < tf_count(rules, NULL); i++) {
        g_auto(GStrv) blocks = tf_get_strv(tf_item(rules, NULL, i), NULL);
        g_autofree char *rule = g_strjoinv(",", blocks);

        if (!guestip_request_add_rule(request, family, rule, problem))
            return false;
    }
    return true;
}

bool vm_wait_add_nic(VmWait *wait, const TfValue *block, const char *selector, bool by_default,
                     GError **error)
{
    NicCondition condition = { .block = wait->n_blocks++ };
    bool wanted = by_default && !block_has_rule_lists(block);
    g_autoptr(GuestipError) problem = NULL;

    for (size_t list = 0; list < N_RULE_LISTS; list++) {
        condition.n_rules[list] = tf_count(block, rule_lists[list].argument);
        wanted = wanted || condition.n_rules[list] > 0;
    }
    if (!wanted)
        return true;

    if (!guestip_request_add_condition(wait->request, selector, &problem))
        return propagate_guestip_error(problem, error);
    for (size_t list = 0; list < N_RULE_LISTS; list++) {
        if (!add_rules(wait->request, rule_lists[list].family,
                       tf_get(block, rule_lists[list].argument), &problem))
            return propagate_guestip_error(problem, error);
    }
    g_array_append_val(wait->conditions, condition);
    return true;
}

static void trigger(GCancellable *cancellable, void *cancel)
{
    guestip_cancel_trigger(cancel);
}

static GuestipEvent *block_for_event(GuestipWait *running)
{
    GPollFD readable = { .fd = guestip_wait_get_fd(running), .events = G_IO_IN };
    GuestipEvent *event = NULL;

    while (!(event = guestip_wait_next_event(running)))
        g_poll(&readable, 1, -1);
    return event;
}

/* Keeps the first final result, and returns how many there were. */
static size_t follow_events(VmWait *wait, GuestipWait *running)
{
    size_t n_results = 0;

    for (;;) {
        g_autoptr(GuestipEvent) event = block_for_event(running);
        const GuestipEventType type = guestip_event_get_type(event);
        const GuestipResult *result = guestip_event_get_result(event);
        const char *state = result ? guestip_result_get_state(result) : NULL;

        if (type == GUESTIP_EVENT_END)
            return n_results;
        if (state && !g_str_equal(state, "off"))
            wait->saw_vm_on = true;
        if (type == GUESTIP_EVENT_RESULT && n_results++ == 0)
            wait->result = guestip_result_copy(result);
    }
}

const GuestipResult *vm_wait_run(VmWait *wait, GuestipClient *client, GCancellable *cancellable,
                                 GError **error)
{
    g_autoptr(GuestipError) problem = NULL;
    g_autoptr(GuestipCancel) cancel = guestip_cancel_new(&problem);
    g_autoptr(GuestipWait) running =
        cancel ? guestip_client_start(client, wait->request, cancel, &problem) : NULL;

    g_clear_pointer(&wait->result, guestip_result_free);
    if (!running) {
        propagate_guestip_error(problem, error);
        return NULL;
    }

    const unsigned long handler =
        cancellable ? g_cancellable_connect(cancellable, G_CALLBACK(trigger), cancel, NULL) : 0;
    const size_t n_results = follow_events(wait, running);
    g_cancellable_disconnect(cancellable, handler);

    if (n_results != 1) {
        g_clear_pointer(&wait->result, guestip_result_free);
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                    "This pattern matches %zu VMs, and must match exactly one.", n_results);
    }
    return wait->result;
}

bool vm_wait_found_vm_off(const VmWait *wait)
{
    return wait->result && !wait->saw_vm_on &&
           g_strcmp0(guestip_result_get_state(wait->result), "off") == 0;
}

const NicCondition *vm_wait_condition_of_match(const VmWait *wait, size_t index)
{
    const size_t position = guestip_result_get_match_condition(wait->result, index);

    if (position >= wait->conditions->len)
        return NULL;
    return &g_array_index(wait->conditions, NicCondition, position);
}

static TfValue *number_or_null(int number)
{
    return number < 0 ? NULL : tf_value_new_int(number);
}

static TfValue *interface_to_value(const GuestipInterface *interface)
{
    TfValue *value = tf_value_new_object();

    tf_set_string(value, "name", guestip_interface_get_name(interface));
    tf_set_string(value, "mac", guestip_interface_get_mac(interface));
    tf_set(value, "nic", number_or_null(guestip_interface_get_nic(interface)));
    tf_set(value, "addresses", tf_value_new_list());
    tf_set(value, "prefixes", tf_value_new_list());
    for (size_t i = 0; i < guestip_interface_get_n_addresses(interface); i++) {
        const GuestipAddress *address = guestip_interface_get_address(interface, i);

        tf_append(value, "addresses", tf_value_new_string(guestip_address_get_text(address)));
        tf_append(value, "prefixes", number_or_null(guestip_address_get_prefix(address)));
    }
    return value;
}

static const char *result_name_of_rule(const NicCondition *condition, size_t rule,
                                       const GuestipAddress *address)
{
    for (size_t list = 0; list < N_RULE_LISTS; list++) {
        if (rule < condition->n_rules[list])
            return rule_lists[list].result;
        rule -= condition->n_rules[list];
    }
    /* The block has only the default rule, which can also yield IPv6 as a second best. */
    return guestip_address_get_family(address) == GUESTIP_FAMILY_IPV4 ? "waited_for_ipv4"
                                                                      : "waited_for_ipv6";
}

static void store_match(const VmWait *wait, size_t index, TfValue *state)
{
    const GuestipAddress *address = guestip_result_get_match(wait->result, index);
    const NicCondition *condition = vm_wait_condition_of_match(wait, index);
    const size_t rule = guestip_result_get_match_rule(wait->result, index);

    tf_append(state, "addresses", tf_value_new_string(guestip_address_get_text(address)));
    if (!condition)
        return;

    TfValue *of_block =
        tf_edit_item(state, result_name_of_rule(condition, rule, address), condition->block);
    tf_append(of_block, NULL, tf_value_new_string(guestip_address_get_text(address)));
}

static void store_host_keys(const GuestipResult *result, TfValue *state)
{
    tf_set(state, "host_keys", tf_value_new_list());
    for (const char *const *key = guestip_result_get_host_keys(result); *key; key++)
        tf_append(state, "host_keys", tf_value_new_string(*key));
}

void vm_wait_store(const VmWait *wait, TfValue *state)
{
    const GuestipResult *result = wait->result;

    results_clear(state);
    for (size_t block = 0; block < wait->n_blocks; block++) {
        for (size_t list = 0; list < N_RULE_LISTS; list++)
            tf_append(state, rule_lists[list].result, tf_value_new_list());
    }
    if (!result)
        return;

    if (wait->mode == GUESTIP_MODE_WAIT)
        store_host_keys(result, state);
    tf_set_string(state, "address", guestip_result_get_address(result));
    tf_set_bool(state, "confirmed", guestip_result_is_confirmed(result));
    tf_set_string(state, "ipv4_address",
                  guestip_result_get_address_of_family(result, GUESTIP_FAMILY_IPV4));
    tf_set_string(state, "ipv6_address",
                  guestip_result_get_address_of_family(result, GUESTIP_FAMILY_IPV6));
    for (size_t i = 0; i < guestip_result_get_n_matches(result); i++)
        store_match(wait, i, state);
    for (size_t i = 0; i < guestip_result_get_n_interfaces(result); i++)
        tf_append(state, "interfaces", interface_to_value(guestip_result_get_interface(result, i)));
}

bool vm_wait_report(const VmWait *wait, TfCall *call, const char *path, bool lenient)
{
    const GuestipResult *result = wait->result;

    if (!result)
        return true;
    for (size_t i = 0; i < guestip_result_get_n_warnings(result); i++) {
        g_autofree char *summary =
            g_strdup_printf("About the address of %s", guestip_result_get_name(result));
        g_autofree char *warning = tf_advice_warning(result, i, call->resource);

        tf_warning(call, path, summary, "%s", warning);
    }

    warn_of_shared_address(call, path, result);

    const GuestipStatus status = guestip_result_get_status(result);
    if (status == GUESTIP_STATUS_READY)
        return true;

    g_autofree char *message = tf_advice_message(result, call->resource);
    if (status == GUESTIP_STATUS_CANCELLED)
        return tf_error(call, path, "The wait for an address was interrupted", "%s", message);

    const char *summary = status == GUESTIP_STATUS_TIMEOUT ? "Timed out waiting for an address"
                                                           : "Cannot get the VM's address";
    if (!lenient)
        return tf_error(call, path, summary, "%s", message);
    tf_warning(call, path, summary, "%s", message);
    return true;
}
