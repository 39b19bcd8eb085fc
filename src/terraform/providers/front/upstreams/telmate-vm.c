/* Describes proxmox_vm_qemu of Telmate/proxmox, in versions 2.9 and 3, to the front. */
#include "terraform/providers/front/upstreams/telmate.h"

#include "terraform/wait/telmate-addresses.h"

/* Version 2.9 has no `agent_timeout`, and waits for as long as a create may take. */
enum {
    VERSION_2_TIMEOUT_MS = 20 * 60 * 1000
};

static bool switch_off(const TfValue *schema_tree, bool is_create, TfValue *prior, TfValue *wanted)
{
    if (prior)
        tf_set_bool(prior, "define_connection_info", false);
    tf_set_bool(wanted, "define_connection_info", false);
    return true;
}

static void switch_back(const TfValue *original, TfValue *state)
{
    if (tf_get(original, "define_connection_info"))
        tf_set_bool(state, "define_connection_info",
                    tf_get_bool(original, "define_connection_info"));
}

/* The power setting has had three names. A version may have several, of which only one is set. */
static bool is_off(const TfValue *state)
{
    const char *power = tf_get_nonempty(state, "power_state") ?: tf_get_nonempty(state, "vm_state");

    if (power)
        return g_str_equal(power, "stopped");
    return tf_get(state, "oncreate") && !tf_get_bool(state, "oncreate");
}

static WaitSettings read_settings(const TfValue *state)
{
    const char *slash = strrchr(tf_get_string(state, "id") ?: "", '/'); /* NODE/qemu/VMID */
    const int64_t seconds = CLAMP(tf_get_int(state, "agent_timeout"), 0, G_MAXINT32);
    WaitSettings settings = {
        .vm = slash ? slash + 1 : NULL,
        .is_off = is_off(state),
        .timeout_ms = tf_has_member(state, "agent_timeout") ? seconds * 1000 : VERSION_2_TIMEOUT_MS,
    };

    if (!tf_get_bool(state, "define_connection_info"))
        settings.why_not_asked = "define_connection_info is false";
    else if (tf_get_int(state, "agent") != 1)
        settings.why_not_asked = "the agent is not enabled";
    return settings;
}

/* Gives one property of an attribute that holds a list such as "ip=dhcp,ip6=auto", or NULL. */
static char *read_property(const TfValue *state, const char *attribute, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(tf_get_string(state, attribute) ?: "", ",", -1);

    for (char **part = parts; *part; part++) {
        if (g_str_has_prefix(g_strstrip(*part), name) && (*part)[strlen(name)] == '=')
            return g_strdup(*part + strlen(name) + 1);
    }
    return NULL;
}

/* Searches `disk` blocks, or the tree of `disks`, for a cloud-init drive. A slot that the provider
 * is told to ignore may hold the template's. */
static bool may_hold_cloud_init(const TfValue *drives)
{
    const char *type = tf_get_string(drives, "type") ?: "";

    if (g_str_equal(type, "cloudinit") || g_str_equal(type, "ignore") ||
        !tf_is_empty(drives, "cloudinit") || tf_get_bool(drives, "ignore"))
        return true;
    for (size_t i = 0; i < tf_count(drives, NULL); i++) {
        if (may_hold_cloud_init(tf_item(drives, NULL, i)))
            return true;
    }
    return false;
}

/* Version 2.9 has no `disks`, and leaves the template's drive in place. */
static bool has_cloud_init_drive(const TfValue *state)
{
    return !tf_has_member(state, "disks") || tf_get_nonempty(state, "cloudinit_cdrom_storage") ||
           may_hold_cloud_init(tf_get(state, "disk")) ||
           may_hold_cloud_init(tf_get(state, "disks"));
}

static TelmateAddressPlan plan_addresses(const TfValue *state)
{
    const TfValue *cloud_init = has_cloud_init_drive(state) ? state : NULL;
    g_autofree char *ip = read_property(cloud_init, "ipconfig0", "ip");
    g_autofree char *ip6 = read_property(cloud_init, "ipconfig0", "ip6");
    g_autofree char *custom_network = read_property(cloud_init, "cicustom", "network");

    return telmate_addresses_plan(state, ip, ip6, custom_network != NULL);
}

static bool add_conditions(const TfValue *state, VmWait *wait, bool *needed, GError **error)
{
    g_auto(TelmateAddressPlan) plan = plan_addresses(state);

    *needed = plan.ipv6.awaited;
    return telmate_addresses_add_conditions(&plan, state, wait, error);
}

static void store_outputs(TfValue *state, const GuestipResult *result)
{
    g_auto(TelmateAddressPlan) plan = plan_addresses(state);

    if (is_off(state) || !tf_get_bool(state, "define_connection_info"))
        telmate_addresses_store_none(state);
    else if (result)
        telmate_addresses_store(&plan, state, result);
    else
        telmate_addresses_store_static(&plan, state);
}

static void wait_for_late_ipv6(const HypervisorAccess *hypervisor, TfValue *state,
                               GCancellable *cancellable)
{
    g_auto(TelmateAddressPlan) plan = plan_addresses(state);

    if (!telmate_addresses_ipv6_may_follow(&plan, state))
        return;

    g_autoptr(VmWait) wait =
        hypervisor_access_new_wait(hypervisor, read_settings(state).vm, GUESTIP_MODE_WAIT,
                                   TELMATE_LATE_IPV6_MILLISECONDS, NULL);
    if (wait)
        telmate_addresses_wait_for_ipv6(&plan, state, wait, hypervisor->client, cancellable);
}

static const TfAttribute added[] = {
    UPSTREAM_LIST_BY_KEY("network", additions_for_nic, "id"),
    READY_BLOCK_ATTRIBUTE,
    RESULT_ATTRIBUTES,
    STORED_SMBIOS_UUID_ROW,
    { 0 },
};

static const char *const unrelated_to_addresses[] = {
    "desc",       "description",  "tags",     "onboot",  "start_at_node_boot", "startup*",
    "protection", "pool",         "hagroup",  "hastate", "automatic_reboot*",  "agent_timeout",
    "*_wait",     "force_create", "timeouts", NULL,
};

static const char doc[] =
    "A VM is waited for if `agent` is 1. The provider's outputs are the addresses of its "
    "lowest-numbered NIC.\n\n"
    "| configuration | without rules, the VM waits for |\n"
    "|---|---|\n"
    "| by default | IPv4 on the lowest-numbered NIC, and then up to 3 s for IPv6. |\n"
    "| `ip6=dhcp` or `ip6=auto` in `ipconfig0` | IPv6 too, or IPv6 alone if there is no `ip=`. |\n"
    "| a static address in `ipconfig0`, with a cloud-init drive | Nothing for that family. The "
    "address is reported at once, with or without an agent. |\n"
    "| `skip_ipv6` | IPv4 alone. |\n"
    "| `skip_ipv4` | IPv6 in place of IPv4. |\n"
    "| `define_connection_info = false` | Nothing. Rules are not checked either, and you get a "
    "warning. |\n\n"
    "The time limit is `agent_timeout`, or 20 minutes in version 2.9. Without rules or `ready`, "
    "running out of time is only a warning.";

const FrontedResource telmate_fronted_vm = {
    .added = { "proxmox_vm_qemu", doc, .attributes = added },
    .nics = "network",
    .nic_mac = "macaddr",
    .required_paths = (const char *const[]){ "id", "agent", "define_connection_info", NULL },
    .outputs = telmate_address_outputs,
    .unrelated_to_addresses = unrelated_to_addresses,
    .switch_off = switch_off,
    .switch_back = switch_back,
    .read_settings = read_settings,
    .add_conditions = add_conditions,
    .store_outputs = store_outputs,
    .after_wait = wait_for_late_ipv6,
};
