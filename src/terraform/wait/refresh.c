/* Decides whether a refresh changes the stored addresses. */
#include "terraform/wait/refresh.h"

#include "terraform/wait/vm-wait-private.h"
#include "util/address.h"

/* Returns the guest's address that equals the index-th item of a stored list, or NULL if the guest
 * no longer has it or it is not usable. */
static const GuestipAddress *find_stored(const GuestipResult *result, const TfValue *stored,
                                         size_t index)
{
    const char *text = tf_get_string(tf_item(stored, NULL, index), NULL);

    for (size_t i = 0; i < guestip_result_get_n_interfaces(result); i++) {
        const GuestipInterface *interface = guestip_result_get_interface(result, i);

        for (size_t j = 0; j < guestip_interface_get_n_addresses(interface); j++) {
            const GuestipAddress *address = guestip_interface_get_address(interface, j);
            /* A stored second best may be on an interface that belongs to no NIC, and a single look
             * may leave those addresses unranked. */
            const bool usable =
                guestip_address_get_rank(address) >= 0 || guestip_interface_get_nic(interface) < 0;

            if (usable && g_strcmp0(guestip_address_get_text(address), text) == 0)
                return address;
        }
    }
    return NULL;
}

static bool guest_has_all(const GuestipResult *result, const TfValue *stored)
{
    for (size_t i = 0; i < tf_count(stored, NULL); i++) {
        if (!find_stored(result, stored, i))
            return false;
    }
    return tf_count(stored, NULL) > 0;
}

static bool all_are_confirmed(const GuestipResult *result, const TfValue *stored)
{
    for (size_t i = 0; i < tf_count(stored, NULL); i++) {
        if (!guestip_address_is_confirmed(find_stored(result, stored, i)))
            return false;
    }
    return true;
}

/* The default rule asks for IPv4 on a NIC. Anything else that it yields is a second best. */
static bool is_ipv4_on_a_nic(const GuestipAddress *address)
{
    return address && guestip_address_get_family(address) == GUESTIP_FAMILY_IPV4 &&
           guestip_interface_get_nic(guestip_address_get_interface(address)) >= 0;
}

static bool has_ipv4_on_a_nic(const GuestipResult *result, const TfValue *stored)
{
    for (size_t i = 0; i < tf_count(stored, NULL); i++) {
        if (is_ipv4_on_a_nic(find_stored(result, stored, i)))
            return true;
    }
    return false;
}

static bool has_rules(const NicCondition *condition)
{
    for (size_t list = 0; list < N_RULE_LISTS; list++) {
        if (condition->n_rules[list] > 0)
            return true;
    }
    return false;
}

/* Tells whether the stored address is a second best, such as IPv6 alone, and the IPv4 address that
 * was really wanted has since come. */
static bool second_best_is_superseded(const VmWait *wait, const TfValue *state)
{
    for (size_t i = 0; i < guestip_result_get_n_matches(wait->result); i++) {
        const NicCondition *condition = vm_wait_condition_of_match(wait, i);
        const TfValue *stored = condition ? tf_item(state, "waited_for_ipv4", condition->block)
                                          : tf_get(state, "addresses");

        if (!(condition && has_rules(condition)) &&
            is_ipv4_on_a_nic(guestip_result_get_match(wait->result, i)) &&
            !has_ipv4_on_a_nic(wait->result, stored))
            return true;
    }
    return false;
}

static bool is_from_agent(const GuestipResult *result)
{
    return g_strcmp0(guestip_result_get_source(result), "agent") == 0;
}

VmRefresh vm_wait_refresh(const VmWait *wait, TfValue *state)
{
    if (!wait->result)
        return VM_REFRESH_SILENT;

    const TfValue *stored = tf_get(state, "addresses");
    if (guest_has_all(wait->result, stored) && !second_best_is_superseded(wait, state)) {
        if (all_are_confirmed(wait->result, stored))
            tf_set_bool(state, "confirmed", true);
        return VM_REFRESH_HOLDS;
    }

    const bool ready = guestip_result_get_status(wait->result) == GUESTIP_STATUS_READY;
    if (!ready && !guestip_result_proves_no_address(wait->result))
        return VM_REFRESH_SILENT;
    /* A lease must not overrule what the agent once said, because a guest that has moved to a
     * static address leaves behind a lease that is still valid. */
    if (ready && !is_from_agent(wait->result) && results_are_from_agent(state) &&
        tf_count(stored, NULL) > 0)
        return VM_REFRESH_SILENT;
    vm_wait_store(wait, state);
    return ready ? VM_REFRESH_RENEWED : VM_REFRESH_LOST;
}

static bool has_family(const char *const *texts, Family family)
{
    Address address;

    for (; *texts; texts++) {
        if (address_parse(*texts, &address) && address.family == family)
            return true;
    }
    return false;
}

/* Most sources see only some of a NIC's addresses, so a stored one counts as gone only once its
 * family has another. An additional address does not change the list either, or every plan would
 * show a change. */
bool refresh_keeps_nic_addresses(const TfValue *nic, const char *const *found)
{
    g_auto(GStrv) stored = tf_get_strv(nic, "addresses");
    bool any_usable = false;
    Address address;

    for (char **text = stored; *text; text++) {
        if (!address_parse(*text, &address) || address_is_link_local(&address))
            continue;
        if (!g_strv_contains(found, *text) && has_family(found, address.family))
            return false;
        any_usable = true;
    }
    return any_usable;
}
