/* Telmate's proxmox_vm_qemu, in versions 2.9 and 3. Its outputs are the addresses of its
 * lowest-numbered NIC. */
#include "terraform/providers/front/kinds/telmate.h"

enum {
    /* For an IPv6 address that nobody asked for, but that many guests have a moment later. */
    IPV6_GRACE_MS = 3000,
    /* Version 2.9 has no `agent_timeout`, and waits for as long as a create may take. */
    OLD_TIMEOUT_MS = 20 * 60 * 1000,
    NO_NIC = -1,
};

/* What there is to do about one family. */
typedef struct {
    const char *output;
    GuestipFamily family;
    char *fixed; /* the static address in ipconfig0 */
    bool awaited;
} FamilyPlan;

typedef struct {
    int nic;
    FamilyPlan ipv4, ipv6;
    bool has_rules;
} AddressPlan;

static void address_plan_clear(AddressPlan *plan)
{
    g_free(plan->ipv4.fixed);
    g_free(plan->ipv6.fixed);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AddressPlan, address_plan_clear)

static const char *const outputs[] = { "default_ipv4_address", "default_ipv6_address", "ssh_host",
                                       "ssh_port", NULL };

static bool switch_off(const TfValue *outline, bool is_create, TfValue *prior, TfValue *wanted)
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

/* Versions differ in which of these they have, and in which of them is in use. */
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
        .timeout_ms = tf_has_member(state, "agent_timeout") ? seconds * 1000 : OLD_TIMEOUT_MS,
    };

    if (!tf_get_bool(state, "define_connection_info"))
        settings.why_not_asked = "define_connection_info is false";
    else if (tf_get_int(state, "agent") != 1)
        settings.why_not_asked = "the agent is not enabled";
    return settings;
}

/* From one of Proxmox's lists, such as "ip=dhcp,ip6=auto". */
static char *read_property(const TfValue *state, const char *attribute, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(tf_get_string(state, attribute) ?: "", ",", -1);

    for (char **part = parts; *part; part++) {
        if (g_str_has_prefix(g_strstrip(*part), name) && (*part)[strlen(name)] == '=')
            return g_strdup(*part + strlen(name) + 1);
    }
    return NULL;
}

static char *static_address(const char *setting)
{
    const char *slash = setting ? strchr(setting, '/') : NULL;

    return slash ? g_strndup(setting, slash - setting) : NULL;
}

/* In `disk` blocks and in the tree of `disks` alike. An ignored slot may hold the template's. */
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

/* The N of netN. Before version 3, that is the block's position. */
static int nic_number(const TfValue *state, size_t index)
{
    const TfValue *id = tf_get(tf_item(state, "network", index), "id");

    return id ? (int)tf_get_int(id, NULL) : (int)index;
}

static AddressPlan plan_addresses(const TfValue *state)
{
    /* Without the drive, cloud-init's settings never reach the guest. */
    const TfValue *cloud_init = has_cloud_init_drive(state) ? state : NULL;
    g_autofree char *ipv4 = read_property(cloud_init, "ipconfig0", "ip");
    g_autofree char *ipv6 = read_property(cloud_init, "ipconfig0", "ip6");
    g_autofree char *custom = read_property(cloud_init, "cicustom", "network");
    const bool skip_ipv4 = tf_get_bool(state, "skip_ipv4");
    const TfValue *nic = NULL;
    AddressPlan plan = {
        .nic = NO_NIC,
        .ipv4 = { "default_ipv4_address", GUESTIP_FAMILY_IPV4, .fixed = static_address(ipv4) },
        .ipv6 = { "default_ipv6_address", GUESTIP_FAMILY_IPV6, .fixed = static_address(ipv6) },
        .has_rules = front_nics_have_rules(tf_get(state, "network")),
    };

    for (size_t i = 0; i < tf_count(state, "network"); i++) {
        if (!nic || nic_number(state, i) < plan.nic) {
            nic = tf_item(state, "network", i);
            plan.nic = nic_number(state, i);
        }
    }
    if (!nic || block_has_rule_lists(nic) || tf_get_bool(nic, "link_down"))
        return plan;
    plan.ipv4.awaited = !skip_ipv4 && !plan.ipv4.fixed && (ipv4 || !ipv6 || custom);
    plan.ipv6.awaited = !tf_get_bool(state, "skip_ipv6") && !plan.ipv6.fixed &&
                        (ipv6 || (skip_ipv4 && !plan.ipv4.fixed));
    return plan;
}

static bool add_family(const AddressPlan *plan, VmWait *wait, GuestipFamily family, GError **error)
{
    g_autofree char *selector = g_strdup_printf("%d", plan->nic);

    return front_wait_add_family(wait, selector, family, error);
}

/* IPv4 alone is "an address", with its second bests. Beside IPv6 it has to be IPv4. */
static bool add_conditions(const TfValue *state, VmWait *wait, bool *needed, GError **error)
{
    g_auto(AddressPlan) plan = plan_addresses(state);

    for (size_t i = 0; i < tf_count(state, "network"); i++) {
        const int number = nic_number(state, i);
        const bool by_default = number == plan.nic && plan.ipv4.awaited && !plan.ipv6.awaited;

        if (!front_wait_add_nic(wait, tf_item(state, "network", i), number, by_default, error))
            return false;
    }
    *needed = plan.ipv6.awaited;
    return !plan.ipv6.awaited ||
           ((!plan.ipv4.awaited || add_family(&plan, wait, GUESTIP_FAMILY_IPV4, error)) &&
            add_family(&plan, wait, GUESTIP_FAMILY_IPV6, error));
}

static bool is_of_family(const GuestipAddress *address, const FamilyPlan *family)
{
    return guestip_address_get_family(address) == family->family &&
           !guestip_address_is_link_local(address);
}

/* The NIC's best address of a family; but the stored one, if the NIC still has it. */
static const char *best_on_nic(const AddressPlan *plan, const FamilyPlan *family,
                               const char *stored, const GuestipResult *result)
{
    const GuestipAddress *best = NULL;

    for (size_t i = 0; i < guestip_result_get_n_interfaces(result); i++) {
        const GuestipInterface *interface = guestip_result_get_interface(result, i);

        for (size_t j = 0; j < guestip_interface_get_n_addresses(interface); j++) {
            const GuestipAddress *address = guestip_interface_get_address(interface, j);

            if (guestip_interface_get_nic(interface) != plan->nic ||
                !is_of_family(address, family) || guestip_address_get_rank(address) < 0)
                continue;
            if (!plan->has_rules && g_strcmp0(guestip_address_get_text(address), stored) == 0)
                return guestip_address_get_text(address);
            if (!best || guestip_address_get_rank(address) < guestip_address_get_rank(best))
                best = address;
        }
    }
    return best ? guestip_address_get_text(best) : NULL;
}

/* What met a rule on that NIC or, as a second best, on an interface that is no NIC's. */
static const char *matched(const AddressPlan *plan, const FamilyPlan *family,
                           const GuestipResult *result)
{
    for (size_t i = 0; i < guestip_result_get_n_matches(result); i++) {
        const GuestipAddress *address = guestip_result_get_match(result, i);
        const int nic = guestip_interface_get_nic(guestip_address_get_interface(address));

        if ((nic < 0 || nic == plan->nic) && is_of_family(address, family))
            return guestip_address_get_text(address);
    }
    return NULL;
}

static void store_family(TfValue *state, const AddressPlan *plan, const FamilyPlan *family,
                         const GuestipResult *result)
{
    const char *stored = tf_get_nonempty(state, family->output);
    const char *met = result ? matched(plan, family, result) : NULL;
    const char *best = result ? best_on_nic(plan, family, stored, result) : NULL;

    tf_set_string(state, family->output,
                  (plan->has_rules ? met : NULL) ?: family->fixed ?: best ?: met ?: "");
}

static void store_static_results(TfValue *state, const AddressPlan *plan)
{
    tf_set_string(state, "address", plan->ipv4.fixed ?: plan->ipv6.fixed);
    tf_set_string(state, "ipv4_address", plan->ipv4.fixed);
    tf_set_string(state, "ipv6_address", plan->ipv6.fixed);
    if (plan->ipv4.fixed)
        tf_append(state, "addresses", tf_value_new_string(plan->ipv4.fixed));
    if (plan->ipv6.fixed)
        tf_append(state, "addresses", tf_value_new_string(plan->ipv6.fixed));
}

static void store_outputs(TfValue *state, const GuestipResult *result)
{
    g_auto(AddressPlan) plan = plan_addresses(state);

    if (is_off(state) || !tf_get_bool(state, "define_connection_info")) {
        for (const char *const *output = outputs; *output; output++)
            tf_set_string(state, *output, "");
        return;
    }

    store_family(state, &plan, &plan.ipv4, result);
    store_family(state, &plan, &plan.ipv6, result);
    tf_set_string(state, "ssh_host",
                  tf_get_nonempty(state, plan.ipv4.output)
                      ?: tf_get_string(state, plan.ipv6.output));
    tf_set_string(state, "ssh_port", "22");
    if (!result)
        store_static_results(state, &plan);
}

static void give_ipv6_a_moment(const Site *site, TfValue *state, GCancellable *cancellable)
{
    g_auto(AddressPlan) plan = plan_addresses(state);

    if (!plan.ipv4.awaited || tf_get_bool(state, "skip_ipv6") ||
        !tf_has_member(state, plan.ipv6.output) || tf_get_nonempty(state, plan.ipv6.output))
        return;

    g_autoptr(VmWait) wait =
        front_wait_new(site, read_settings(state).vm, GUESTIP_MODE_WAIT, IPV6_GRACE_MS, NULL);
    if (wait && add_family(&plan, wait, GUESTIP_FAMILY_IPV6, NULL) &&
        vm_wait_run(wait, site->client, cancellable, NULL))
        store_family(state, &plan, &plan.ipv6, vm_wait_get_result(wait));
}

static const TfAttribute added[] = {
    UPSTREAM_LIST_BY_KEY("network", nic_rule_attributes, "id"),
    READY_BLOCK_ROW,
    RESULT_ROWS,
    STORED_SMBIOS_UUID_ROW,
    { 0 },
};

static const char *const harmless[] = {
    "desc",       "description",  "tags",     "onboot",  "start_at_node_boot", "startup*",
    "protection", "pool",         "hagroup",  "hastate", "automatic_reboot*",  "agent_timeout",
    "*_wait",     "force_create", "timeouts", NULL,
};

const FrontedResource telmate_fronted_vm = {
    .added = { "proxmox_vm_qemu", .attributes = added },
    .nics = "network",
    .nic_mac = "macaddr",
    .needs = (const char *const[]){ "id", "agent", "define_connection_info", NULL },
    .outputs = outputs,
    .harmless = harmless,
    .switch_off = switch_off,
    .switch_back = switch_back,
    .read_settings = read_settings,
    .add_conditions = add_conditions,
    .store_outputs = store_outputs,
    .after_wait = give_ipv6_a_moment,
};
