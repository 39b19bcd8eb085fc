/* The addresses of proxmox_virtual_environment_vm. */
#include "terraform/resources/proxmox/bpg/vm.h"
#include "terraform/resources/proxmox/vm/wait.h"

#include "hypervisors/proxmox/property.h"

#define DEFAULT_TIMEOUT "15m"

static const char *const lists[] = { "network_interface_names", "mac_addresses", "ipv4_addresses",
                                     "ipv6_addresses" };

void bpg_addresses_set_unknown(TfValue *state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        tf_set_unknown(state, lists[i]);
    results_set_unknown(state);
}

static void store_interface(TfValue *state, const GuestipInterface *interface)
{
    g_autofree char *mac = g_ascii_strup(guestip_interface_get_mac(interface) ?: "", -1);
    TfValue *ipv4 = tf_append(state, "ipv4_addresses", tf_value_new_list());
    TfValue *ipv6 = tf_append(state, "ipv6_addresses", tf_value_new_list());

    tf_append(state, "network_interface_names",
              tf_value_new_string(guestip_interface_get_name(interface) ?: ""));
    tf_append(state, "mac_addresses", tf_value_new_string(mac));
    for (size_t i = 0; i < guestip_interface_get_n_addresses(interface); i++) {
        const GuestipAddress *address = guestip_interface_get_address(interface, i);

        tf_append(guestip_address_get_family(address) == GUESTIP_FAMILY_IPV4 ? ipv4 : ipv6, NULL,
                  tf_value_new_string(guestip_address_get_text(address)));
    }
}

/* Users index these by position, so they are the agent's reply as it came. result may be NULL. */
static void store_lists(TfValue *state, const GuestipResult *result)
{
    const size_t count = result ? guestip_result_get_n_interfaces(result) : 0;

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        tf_set(state, lists[i], tf_value_new_list());
    for (size_t i = 0; i < count; i++)
        store_interface(state, guestip_result_get_interface(result, i));
    for (size_t i = 0; count == 0 && i < tf_count(state, "network_device"); i++) {
        const char *mac = tf_get_string(tf_item(state, "network_device", i), "mac_address");

        tf_append(state, "mac_addresses", tf_value_new_string(mac ?: ""));
    }
}

static bool store_nothing(TfValue *state)
{
    store_lists(state, NULL);
    results_clear(state);
    return true;
}

/* Why the agent is not to be asked, or NULL. */
static const char *why_not_asked(const Life *life)
{
    if (!guest_has_agent(life->guest))
        return "the agent is not enabled";
    if (tf_get_bool(life->job.call->state, "agent.0.wait_for_ip.0.disabled"))
        return "agent.wait_for_ip is disabled";
    return NULL;
}

static bool asks_for_ipv4(const Guest *guest, size_t nic)
{
    g_autofree char *option = g_strdup_printf("ipconfig%zu", nic);
    g_autofree char *address = option_get(guest->options, option, "ip");

    return address && !g_str_equal(address, "manual");
}

/* *needed is false if every NIC's block says to wait for nothing. */
static bool add_conditions(const Life *life, VmWait *wait, bool *needed, GError **error)
{
    const TfValue *state = life->job.call->state;
    const bool ipv4 = tf_get_bool(state, "agent.0.wait_for_ip.0.ipv4");
    const bool ipv6 = tf_get_bool(state, "agent.0.wait_for_ip.0.ipv6");
    const size_t count = tf_count(state, "network_device");

    /* A VM with no NIC of Proxmox's may have a card that is passed through. */
    *needed = ipv4 || ipv6 || (count == 0 && texts_get(life->guest->options, "hostpci0"));
    for (size_t i = 0; i < count; i++) {
        const TfValue *nic = tf_item(state, "network_device", i);
        const bool plugged = tf_get_bool(nic, "enabled") && !tf_get_bool(nic, "disconnected");
        const bool by_default = plugged && (ipv4 || !ipv6) && asks_for_ipv4(life->guest, i);

        if (!vm_wait_add_nic(wait, nic, number_text((int64_t)i).text, by_default, error))
            return false;
        *needed |= plugged && !block_has_rule_lists(nic);
    }
    *needed |= vm_wait_has_conditions(wait);
    return (!ipv4 || wait_add_family(wait, "any", GUESTIP_FAMILY_IPV4, error)) &&
           (!ipv6 || wait_add_family(wait, "any", GUESTIP_FAMILY_IPV6, error));
}

bool bpg_wait(Life *life, GError **error)
{
    TfCall *call = life->job.call;
    uint64_t milliseconds = 0;
    bool needed;

    if (!guest_is_running(life->guest))
        return store_nothing(call->state);
    if (why_not_asked(life)) {
        warn_of_idle_rules(call, "network_device", why_not_asked(life));
        return store_nothing(call->state);
    }
    guestip_parse_time(tf_get_nonempty(call->state, "agent.0.timeout") ?: DEFAULT_TIMEOUT,
                       &milliseconds, NULL);

    g_autoptr(VmWait) wait = guest_wait_new(life->guest, GUESTIP_MODE_WAIT, milliseconds, error);

    if (!wait || !add_conditions(life, wait, &needed, error))
        return false;
    if (!needed)
        return store_nothing(call->state);

    const GuestipResult *result = guest_wait_run(life->guest, wait, error);
    const bool has_rules = blocks_have_rules(tf_get(call->state, "network_device"));

    if (!result)
        return false;
    vm_wait_store(wait, call->state);
    store_lists(call->state, result);
    return vm_wait_report(wait, call, has_rules ? "network_device" : "agent", !has_rules);
}

bool bpg_look(Life *life, GError **error)
{
    TfValue *state = life->job.call->state;
    bool needed;

    if (!guest_is_running(life->guest) || why_not_asked(life))
        return store_nothing(state);

    g_autoptr(VmWait) wait = guest_wait_new(life->guest, GUESTIP_MODE_GET, 0, error);

    if (!wait || !add_conditions(life, wait, &needed, error))
        return false;
    if (!needed)
        return store_nothing(state);

    const GuestipResult *result = guest_wait_run(life->guest, wait, error);

    if (!result)
        return false;

    const VmRefresh outcome = vm_wait_refresh(wait, state);

    if (outcome == VM_REFRESH_RENEWED || outcome == VM_REFRESH_LOST ||
        tf_is_null(state, "ipv4_addresses"))
        store_lists(state, result);
    return true;
}
