/* Describes proxmox_virtual_environment_vm of bpg/proxmox to the front. */
#include "terraform/providers/front/upstreams/bpg.h"

#define DEFAULT_TIMEOUT "15m"

static const char *const outputs[] = { "network_interface_names", "mac_addresses", "ipv4_addresses",
                                       "ipv6_addresses", NULL };

/* Makes a block with every member that its schema has. Nested blocks are empty lists, and all other
 * members are null. */
static TfValue *empty_block(const TfValue *schema_tree)
{
    TfValue *block = tf_value_new_object();

    for (size_t i = 0; i < tf_count(schema_tree, NULL); i++) {
        const bool is_list = tf_value_kind(tf_item(schema_tree, NULL, i)) == TF_LIST;

        tf_set_member(block, tf_key(schema_tree, NULL, i), is_list ? tf_value_new_list() : NULL);
    }
    return block;
}

/* Makes the `agent` block that bpg assumes when there is none. */
static TfValue *default_agent(const TfValue *schema_tree)
{
    TfValue *agent = empty_block(schema_tree);

    tf_set_bool(agent, "enabled", false);
    tf_set_bool(agent, "trim", false);
    tf_set_string(agent, "type", "virtio");
    tf_set_string(agent, "timeout", DEFAULT_TIMEOUT);
    return agent;
}

/* `agent.wait_for_ip.disabled` came with version 0.109. An older version gets a time limit that has
 * passed before its first request. It then gives a warning, which the front drops. */
static void disable_wait(const TfValue *schema_tree, TfValue *state)
{
    if (tf_is_null(state, "agent.0"))
        tf_set(state, "agent.0", default_agent(tf_get(schema_tree, "agent.0")));
    if (tf_is_null(schema_tree, "agent.0.wait_for_ip.0.disabled")) {
        tf_set_string(state, "agent.0.timeout", "1ns");
        return;
    }
    if (tf_is_null(state, "agent.0.wait_for_ip.0"))
        tf_set(state, "agent.0.wait_for_ip.0",
               empty_block(tf_get(schema_tree, "agent.0.wait_for_ip.0")));
    tf_set_bool(state, "agent.0.wait_for_ip.0.disabled", true);
}

static bool inherits_agent(const TfValue *state)
{
    return tf_count(state, "clone") > 0 && tf_is_null(state, "agent.0");
}

/* bpg restarts the VM after any change inside `agent`. So the edited values must differ there
 * exactly if the original ones did. */
static bool switch_off(const TfValue *schema_tree, bool is_create, TfValue *prior, TfValue *wanted)
{
    const bool changes = prior && !tf_value_equal(tf_get(prior, "agent"), tf_get(wanted, "agent"));

    /* In a new clone, an `agent` block would overwrite the setting that the template gives it. */
    if (is_create && inherits_agent(wanted))
        return false;

    disable_wait(schema_tree, wanted);
    if (prior)
        disable_wait(schema_tree, prior);
    if (changes && tf_value_equal(tf_get(prior, "agent"), tf_get(wanted, "agent")))
        tf_set(prior, "agent", tf_value_new_list());
    return true;
}

static bool is_default_agent(const TfValue *agent)
{
    return !tf_get_bool(agent, "enabled") && !tf_get_bool(agent, "trim") &&
           g_str_equal(tf_get_nonempty(agent, "type") ?: "virtio", "virtio");
}

/* If the original had no `agent` block, bpg by itself would report one only for a VM that is no
 * clone and whose agent is not at the defaults. */
static void switch_back(const TfValue *original, TfValue *state)
{
    const TfValue *before = tf_get(original, "agent.0");
    TfValue *agent = tf_edit(state, "agent.0");

    if (tf_value_kind(agent) != TF_OBJECT)
        return;
    if (!before && (tf_count(state, "clone") > 0 || is_default_agent(agent))) {
        tf_set(state, "agent", tf_value_new_list());
        return;
    }
    tf_set_string(agent, "timeout", tf_get_nonempty(before, "timeout") ?: DEFAULT_TIMEOUT);

    /* bpg turns the nulls of an older state into false. Putting them back would plan a change to
     * `agent`, and so a restart. */
    if (tf_get(before, "wait_for_ip.0") && tf_get(agent, "wait_for_ip.0.disabled"))
        tf_set_bool(agent, "wait_for_ip.0.disabled", tf_get_bool(before, "wait_for_ip.0.disabled"));
    else if (tf_has_member(agent, "wait_for_ip"))
        tf_set(agent, "wait_for_ip",
               tf_value_copy(tf_get(before, "wait_for_ip")) ?: tf_value_new_list());
}

static bool is_off(const TfValue *state)
{
    return !tf_get_bool(state, "started") || tf_get_bool(state, "template");
}

/* A VM with `reboot` is created in one step, since bpg heeds that setting only in a create. */
static const char *power_attribute(const TfValue *planned)
{
    return inherits_agent(planned) && !is_off(planned) && !tf_get_bool(planned, "reboot")
               ? "started"
               : NULL;
}

static WaitSettings read_settings(const TfValue *state)
{
    WaitSettings settings = { .vm = tf_get_string(state, "id"),
                              .is_off = is_off(state),
                              .may_lack_source = inherits_agent(state) };

    if (!inherits_agent(state) && !tf_get_bool(state, "agent.0.enabled"))
        settings.why_not_asked = "the agent is not enabled";
    else if (tf_get_bool(state, "agent.0.wait_for_ip.0.disabled"))
        settings.why_not_asked = "agent.wait_for_ip is disabled";
    if (!guestip_parse_time(tf_get_nonempty(state, "agent.0.timeout") ?: "", &settings.timeout_ms,
                            NULL))
        guestip_parse_time(DEFAULT_TIMEOUT, &settings.timeout_ms, NULL);
    return settings;
}

/* If the VM has net0 and net2 but no net1, the list has a NIC with no model in between. */
static bool is_plugged(const TfValue *nic)
{
    const bool is_disabled = tf_get(nic, "enabled") && !tf_get_bool(nic, "enabled");

    return tf_get_nonempty(nic, "model") && !is_disabled && !tf_get_bool(nic, "disconnected");
}

static bool add_conditions(const TfValue *state, VmWait *wait, bool *needed, GError **error)
{
    const TfValue *families = tf_get(state, "agent.0.wait_for_ip.0");
    const bool wants_ipv4 = tf_get_bool(families, "ipv4") || !tf_get_bool(families, "ipv6");
    const size_t count = tf_count(state, "network_device");

    /* A VM with no virtual NIC may have a network card that is passed through. */
    *needed = count == 0 && tf_count(state, "hostpci") > 0;
    for (size_t i = 0; i < count; i++) {
        const TfValue *nic = tf_item(state, "network_device", i);
        const bool by_default = is_plugged(nic) && wants_ipv4 && bpg_asks_for(state, i, "ipv4");

        if (!conditions_add_nic(wait, nic, (int64_t)i, by_default, error))
            return false;
        *needed = *needed || (is_plugged(nic) && !block_has_rule_lists(nic));
    }
    return bpg_add_families(families, wait, needed, error);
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

/* Users index these lists by position, so they hold the agent's whole reply in its own order. With
 * no reply, `mac_addresses` lists the configured MACs, as it does without guestip. */
static void store_outputs(TfValue *state, const GuestipResult *result)
{
    const size_t count = result ? guestip_result_get_n_interfaces(result) : 0;

    for (const char *const *output = outputs; *output; output++)
        tf_set(state, *output, tf_value_new_list());
    for (size_t i = 0; i < count; i++)
        store_interface(state, guestip_result_get_interface(result, i));
    for (size_t i = 0; count == 0 && i < tf_count(state, "network_device"); i++) {
        const char *mac = tf_get_string(tf_item(state, "network_device", i), "mac_address");

        tf_append(state, "mac_addresses", tf_value_new_string(mac ?: ""));
    }
}

static const TfAttribute added[] = {
    UPSTREAM_LIST("network_device", additions_for_nic),
    READY_BLOCK_ATTRIBUTE,
    RESULT_ATTRIBUTES,
    STORED_SMBIOS_UUID_ROW,
    { 0 },
};

static const char *const required_paths[] = {
    "id", "started", "agent.0.enabled", "agent.0.timeout", "agent.0.trim", "agent.0.type", NULL,
};

static const char *const unrelated_to_addresses[] = {
    "name",      "description",  "tags",    "on_boot", "protection",          "startup",
    "pool_id",   "vm_id",        "migrate", "reboot",  "reboot_after_update", "hook_script_file_id",
    "timeout_*", "*_on_destroy", "cdrom",   NULL,
};

static const char doc[] =
    "A VM is waited for if its settings enable the agent, also if a template gave it those "
    "settings.\n\n"
    "| configuration | without rules, the VM waits for |\n"
    "|---|---|\n"
    "| by default | IPv4 on each NIC whose `ip_config` asks for it. If nothing is asked of any "
    "NIC, IPv4 on one of them. |\n"
    "| `agent.wait_for_ip { ipv4, ipv6 }` | Each of those families on some NIC. `ipv6` alone drops "
    "the default wait for IPv4. |\n"
    "| `agent.wait_for_ip { disabled = true }` | Nothing. Rules are not checked either, and you "
    "get a warning. |\n\n"
    "The time limit is `agent.timeout`. Without rules or `ready`, running out of time is only a "
    "warning.\n\n"
    "A clone with no `agent` block inherits its template's agent, and bpg's own wait cannot be "
    "switched off while it makes such a clone. Without rules, bpg therefore waits first, for up to "
    "15 minutes, and guestip waits after it. With rules or `ready`, the front has bpg make the VM "
    "and then start it, in two steps. That sends Proxmox one more request, which sets the "
    "unchanged name. Adding `agent { enabled = true }` avoids both.";

const FrontedResource bpg_fronted_vm = {
    .added = { "proxmox_virtual_environment_vm", doc, .attributes = added },
    .nics = "network_device",
    .nic_mac = "mac_address",
    .required_paths = required_paths,
    .outputs = outputs,
    .unrelated_to_addresses = unrelated_to_addresses,
    .switch_off = switch_off,
    .switch_back = switch_back,
    .wait_warning = "error waiting for network interfaces from QEMU agent",
    .power_attribute = power_attribute,
    .read_settings = read_settings,
    .add_conditions = add_conditions,
    .store_outputs = store_outputs,
};
