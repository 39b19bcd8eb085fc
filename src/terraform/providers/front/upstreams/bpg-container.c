/* Describes proxmox_virtual_environment_container of bpg/proxmox to the front. bpg's own wait for a
 * container cannot be switched off, but it ends after 10 s. */
#include "terraform/providers/front/upstreams/bpg.h"

/* The resource has no setting for a time limit. Without rules, a container that gets no address is
 * no error, and should not hold up each apply for long. */
enum {
    DEFAULT_TIMEOUT_MS = 60 * 1000,
    CUSTOMISED_TIMEOUT_MS = VM_WAIT_DEFAULT_MS,
};

static WaitSettings read_settings(const TfValue *state)
{
    const bool is_customised =
        conditions_have_rules(tf_get(state, "network_interface")) || tf_get(state, "ready");

    return (WaitSettings){
        .vm = tf_get_string(state, "id"),
        .is_off = !tf_get_bool(state, "started") || tf_get_bool(state, "template"),
        .timeout_ms = is_customised ? CUSTOMISED_TIMEOUT_MS : DEFAULT_TIMEOUT_MS,
        .may_lack_source = true, /* Proxmox before 8.1 does not report a container's addresses. */
    };
}

/* Proxmox sets up a container's network itself, so a NIC that asks for nothing gets nothing. */
static bool add_conditions(const TfValue *state, VmWait *wait, bool *needed, GError **error)
{
    const TfValue *families = tf_get(state, "wait_for_ip.0");
    const bool wants_ipv4 = tf_get_bool(families, "ipv4") || !tf_get_bool(families, "ipv6");
    bool asks_for_ipv6 = false;

    for (size_t i = 0; i < tf_count(state, "network_interface"); i++) {
        const TfValue *nic = tf_item(state, "network_interface", i);
        const bool is_enabled = !tf_get(nic, "enabled") || tf_get_bool(nic, "enabled");
        const bool by_default = is_enabled && wants_ipv4 && bpg_asks_for(state, i, "ipv4");

        if (!conditions_add_nic(wait, nic, (int64_t)i, by_default, error))
            return false;
        asks_for_ipv6 |= is_enabled && !block_has_rule_lists(nic) && bpg_asks_for(state, i, "ipv6");
    }
    if (!bpg_add_families(families, wait, needed, error))
        return false;
    if (*needed || vm_wait_has_conditions(wait) || !asks_for_ipv6)
        return true;
    *needed = true;
    return conditions_add_family(wait, "any", GUESTIP_FAMILY_IPV6, error);
}

static bool is_match(const GuestipResult *result, const GuestipAddress *address)
{
    for (size_t i = 0; i < guestip_result_get_n_matches(result); i++) {
        if (g_str_equal(guestip_address_get_text(guestip_result_get_match(result, i)),
                        guestip_address_get_text(address)))
            return true;
    }
    return false;
}

/* Gives a lower number to a better address. One that was waited for comes first, the others follow
 * in guestip's ranking, and link-local ones come last. */
static int preference(const GuestipResult *result, const GuestipAddress *address)
{
    const int rank = guestip_address_get_rank(address);

    if (guestip_address_is_link_local(address))
        return G_MAXINT;
    if (is_match(result, address))
        return -1;
    return rank >= 0 ? rank : G_MAXINT - 1;
}

static TfValue *map_best_addresses(const GuestipResult *result, GuestipFamily family)
{
    TfValue *map = tf_value_new_object();

    for (size_t i = 0; i < guestip_result_get_n_interfaces(result); i++) {
        const GuestipInterface *interface = guestip_result_get_interface(result, i);
        const char *name = guestip_interface_get_name(interface);
        const GuestipAddress *best = NULL;

        for (size_t j = 0; j < guestip_interface_get_n_addresses(interface); j++) {
            const GuestipAddress *address = guestip_interface_get_address(interface, j);

            if (guestip_address_get_family(address) == family &&
                (!best || preference(result, address) < preference(result, best)))
                best = address;
        }
        if (best && name && !g_str_equal(name, "lo"))
            tf_set_member(map, name, tf_value_new_string(guestip_address_get_text(best)));
    }
    return map;
}

/* Each output maps an interface's name to one address. If guestip saw no interface, the values from
 * bpg stay. */
static void store_outputs(TfValue *state, const GuestipResult *result)
{
    if (!result || guestip_result_get_n_interfaces(result) == 0)
        return;
    tf_set(state, "ipv4", map_best_addresses(result, GUESTIP_FAMILY_IPV4));
    tf_set(state, "ipv6", map_best_addresses(result, GUESTIP_FAMILY_IPV6));
}

static const TfAttribute added[] = {
    UPSTREAM_LIST("network_interface", additions_for_nic),
    READY_BLOCK_ATTRIBUTE,
    RESULT_ATTRIBUTES,
    { 0 },
};

static const char doc[] =
    "Without rules, a container waits for what its `ip_config` and `wait_for_ip` blocks ask for. "
    "bpg first waits for up to 10 s by itself, which cannot be switched off.\n\n"
    "The time limit is 1 minute, or 5 minutes with rules or `ready`. Without those, running out of "
    "time is only a warning. `read_host_keys` is refused, since a container has no guest agent.";

const FrontedResource bpg_fronted_container = {
    .added = { "proxmox_virtual_environment_container", doc, .attributes = added },
    .nics = "network_interface",
    .nic_mac = "mac_address",
    .required_paths = (const char *const[]){ "id", "started", NULL },
    .outputs = (const char *const[]){ "ipv4", "ipv6", NULL },
    .lacks_host_keys = true,
    .unrelated_to_addresses =
        (const char *const[]){ "description", "tags", "pool_id", "protection", "startup",
                               "start_on_boot", "vm_id", "timeout_*", NULL },
    .read_settings = read_settings,
    .add_conditions = add_conditions,
    .store_outputs = store_outputs,
};
