/* Running a resource's wait, and turning its result into state and diagnostics. */
#include "terraform/resources/common/vm-wait.h"

#include "terraform/resources/common/advice.h"
#include "terraform/resources/common/rule-lists.h"

typedef struct {
    size_t block;
    size_t n_rules[N_RULE_LISTS]; /* all 0 for the default rule */
} NicCondition;

struct VmWait {
    GuestipMode mode;
    GuestipRequest *request;
    GArray *conditions; /* of NicCondition, in the request's order */
    size_t n_blocks;
    GuestipResult *result;
};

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

static GuestipResults *wait_cancellably(GuestipClient *client, const GuestipRequest *request,
                                        GCancellable *cancellable, GuestipError **problem)
{
    if (!cancellable)
        return guestip_client_wait(client, request, NULL, problem);

    g_autoptr(GuestipCancel) cancel = guestip_cancel_new(problem);
    if (!cancel)
        return NULL;

    const unsigned long handler =
        g_cancellable_connect(cancellable, G_CALLBACK(trigger), cancel, NULL);
    GuestipResults *results = guestip_client_wait(client, request, cancel, problem);
    g_cancellable_disconnect(cancellable, handler);
    return results;
}

const GuestipResult *vm_wait_run(VmWait *wait, GuestipClient *client, GCancellable *cancellable,
                                 GError **error)
{
    g_autoptr(GuestipError) problem = NULL;
    g_autoptr(GuestipResults) results =
        wait_cancellably(client, wait->request, cancellable, &problem);

    g_clear_pointer(&wait->result, guestip_result_free);
    if (!results) {
        propagate_guestip_error(problem, error);
        return NULL;
    }
    if (guestip_results_get_count(results) != 1) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                    "This pattern matches %zu VMs, and must match exactly one.",
                    guestip_results_get_count(results));
        return NULL;
    }
    wait->result = guestip_result_copy(guestip_results_get(results, 0));
    return wait->result;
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

static const char *main_address_of(const GuestipResult *result, GuestipFamily family)
{
    const char *link_local = NULL;

    for (size_t i = 0; i < guestip_result_get_n_matches(result); i++) {
        const GuestipAddress *address = guestip_result_get_match(result, i);

        if (guestip_address_get_family(address) != family)
            continue;
        if (!guestip_address_is_link_local(address))
            return guestip_address_get_text(address);
        if (!link_local)
            link_local = guestip_address_get_text(address);
    }
    return link_local;
}

static const char *result_name_of_rule(const NicCondition *condition, size_t rule,
                                       const GuestipAddress *address)
{
    for (size_t list = 0; list < N_RULE_LISTS; list++) {
        if (rule < condition->n_rules[list])
            return rule_lists[list].result;
        rule -= condition->n_rules[list];
    }
    /* The default rule, whose second best can be IPv6. */
    return guestip_address_get_family(address) == GUESTIP_FAMILY_IPV4 ? "waited_for_ipv4"
                                                                      : "waited_for_ipv6";
}

static void store_match(const VmWait *wait, size_t index, TfValue *state)
{
    const GuestipAddress *address = guestip_result_get_match(wait->result, index);
    const size_t condition_index = guestip_result_get_match_condition(wait->result, index);
    const size_t rule = guestip_result_get_match_rule(wait->result, index);

    tf_append(state, "addresses", tf_value_new_string(guestip_address_get_text(address)));
    if (condition_index >= wait->conditions->len)
        return;

    const NicCondition *condition = &g_array_index(wait->conditions, NicCondition, condition_index);
    TfValue *of_block =
        tf_edit_item(state, result_name_of_rule(condition, rule, address), condition->block);
    tf_append(of_block, NULL, tf_value_new_string(guestip_address_get_text(address)));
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

    tf_set_string(state, "address", guestip_result_get_address(result));
    tf_set_string(state, "ipv4_address", main_address_of(result, GUESTIP_FAMILY_IPV4));
    tf_set_string(state, "ipv6_address", main_address_of(result, GUESTIP_FAMILY_IPV6));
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
        g_autofree char *warning =
            advice_with_arguments(guestip_result_get_warning(result, i), call->resource);

        tf_warning(call, path, summary, "%s", warning);
    }

    const GuestipStatus status = guestip_result_get_status(result);
    if (status == GUESTIP_STATUS_READY)
        return true;

    g_autofree char *message =
        advice_with_arguments(guestip_result_get_message(result), call->resource);
    if (status == GUESTIP_STATUS_CANCELLED)
        return tf_error(call, path, "The wait for an address was interrupted", "%s", message);

    const char *summary = status == GUESTIP_STATUS_TIMEOUT ? "Timed out waiting for an address"
                                                           : "Cannot get the VM's address";
    if (!lenient)
        return tf_error(call, path, summary, "%s", message);
    tf_warning(call, path, summary, "%s", message);
    return true;
}

static bool guest_has(const GuestipResult *result, const char *text)
{
    for (size_t i = 0; i < guestip_result_get_n_interfaces(result); i++) {
        const GuestipInterface *interface = guestip_result_get_interface(result, i);

        for (size_t j = 0; j < guestip_interface_get_n_addresses(interface); j++) {
            const GuestipAddress *address = guestip_interface_get_address(interface, j);
            /* One look ranks no second best on an interface that belongs to no NIC. */
            const bool usable =
                guestip_address_get_rank(address) >= 0 || guestip_interface_get_nic(interface) < 0;

            if (usable && g_strcmp0(guestip_address_get_text(address), text) == 0)
                return true;
        }
    }
    return false;
}

static bool stored_addresses_hold(const GuestipResult *result, const TfValue *state)
{
    for (size_t i = 0; i < tf_count(state, "addresses"); i++) {
        if (!guest_has(result, tf_get_string(tf_item(state, "addresses", i), NULL)))
            return false;
    }
    return tf_count(state, "addresses") > 0;
}

static bool is_from_agent(const GuestipResult *result)
{
    return g_strcmp0(guestip_result_get_source(result), "agent") == 0;
}

/* Only the agent's word shows that an address is gone: the other sources see just a part. */
static bool addresses_are_certainly_gone(const GuestipResult *result)
{
    static const char *const answered[] = { "no-address", "rules-unmet", "no-such-nic", NULL };
    const char *reason = guestip_result_get_reason(result);

    if (!reason)
        return false;
    return g_str_equal(reason, "no-such-vm") ||
           (g_strv_contains(answered, reason) && is_from_agent(result));
}

VmRefresh vm_wait_refresh(const VmWait *wait, TfValue *state)
{
    if (!wait->result)
        return VM_REFRESH_SILENT;
    if (stored_addresses_hold(wait->result, state))
        return VM_REFRESH_HOLDS;

    const bool ready = guestip_result_get_status(wait->result) == GUESTIP_STATUS_READY;
    if (!ready && !addresses_are_certainly_gone(wait->result))
        return VM_REFRESH_SILENT;
    /* A guest that has moved to a static address leaves behind a lease that is still valid. */
    if (ready && !is_from_agent(wait->result) && results_are_from_agent(state) &&
        tf_count(state, "addresses") > 0)
        return VM_REFRESH_SILENT;
    vm_wait_store(wait, state);
    return ready ? VM_REFRESH_RENEWED : VM_REFRESH_LOST;
}
