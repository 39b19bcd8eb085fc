/* Describes vmware/vsphere, which used to be hashicorp/vsphere, to the front. */
#include "terraform/providers/front/fronted-provider.h"

enum {
    DEFAULT_TIMEOUT_MINUTES = 5
};

static const char *const timeouts[] = { "wait_for_guest_net_timeout", "wait_for_guest_ip_timeout" };

static bool configure(const TfValue *config, HypervisorAccess *hypervisor, GError **error)
{
    const char *server = provider_block_string(config, "vsphere_server", "VSPHERE_SERVER")
                             ?: provider_block_string(config, "vcenter_server", "VSPHERE_VCENTER");
    const bool insecure =
        provider_block_bool(config, "allow_unverified_ssl", "VSPHERE_ALLOW_UNVERIFIED_SSL");

    if (!server)
        return hypervisor_access_refuse("The provider has no address of a server.", error);
    hypervisor->address = g_strdup(server);
    hypervisor->uri = g_strconcat("vsphere://", server, NULL);
    return hypervisor_access_set_trust(hypervisor, insecure, error) &&
           hypervisor_access_set(hypervisor, GUESTIP_SETTING_VSPHERE_USER,
                                 provider_block_string(config, "user", "VSPHERE_USER"), error) &&
           hypervisor_access_set(hypervisor, GUESTIP_SETTING_VSPHERE_PASSWORD,
                                 provider_block_string(config, "password", "VSPHERE_PASSWORD"),
                                 error);
}

static bool switch_off(const TfValue *schema_tree, bool is_create, TfValue *prior, TfValue *wanted)
{
    for (size_t i = 0; i < G_N_ELEMENTS(timeouts); i++) {
        if (prior)
            tf_set_int(prior, timeouts[i], 0);
        tf_set_int(wanted, timeouts[i], 0);
    }
    return true;
}

static void switch_back(const TfValue *original, TfValue *state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(timeouts); i++)
        tf_set(state, timeouts[i], tf_value_copy(tf_get(original, timeouts[i])));
}

/* The provider runs its two waits one after the other, and skips one whose limit is below 1. */
static int64_t minutes_asked_for(const TfValue *state)
{
    int64_t minutes = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(timeouts); i++)
        minutes += CLAMP(tf_get_int(state, timeouts[i]), 0, G_MAXINT32);
    return minutes;
}

static bool is_off(const TfValue *state)
{
    return !g_str_equal(tf_get_nonempty(state, "power_state") ?: "on", "on");
}

static WaitSettings read_settings(const TfValue *state)
{
    return (WaitSettings){
        .vm = tf_get_nonempty(state, "moid") ?: tf_get_string(state, "id"),
        .is_off = is_off(state),
        .timeout_ms = (minutes_asked_for(state) ?: DEFAULT_TIMEOUT_MINUTES) * 60 * 1000,
        .timeout_is_error = true,
    };
}

static bool add_ignored(const TfValue *state, GuestipRequest *request, GError **error)
{
    g_auto(GStrv) ignored = tf_get_strv(state, "ignored_guest_ips");
    g_autoptr(GuestipError) problem = NULL;

    for (char **block = ignored; *block; block++) {
        if (!guestip_request_add_ignored(request, *block, &problem))
            return propagate_guestip_error(problem, error);
    }
    return true;
}

static bool add_conditions(const TfValue *state, VmWait *wait, bool *needed, GError **error)
{
    GuestipRequest *request = vm_wait_get_request(wait);
    const size_t count = tf_count(state, "network_interface");

    *needed = count == 0;
    for (size_t i = 0; i < count; i++) {
        const TfValue *nic = tf_item(state, "network_interface", i);

        if (!conditions_add_nic(wait, nic, (int64_t)i, false, error))
            return false;
        *needed = *needed || !block_has_rule_lists(nic);
    }
    *needed = *needed && minutes_asked_for(state) > 0;

    /* `wait_for_guest_net_routable` is on by default. So it gives way to rules, which may well ask
     * for an address with no gateway. */
    if (!vm_wait_has_conditions(wait) && tf_get_int(state, "wait_for_guest_net_timeout") > 0 &&
        tf_get_bool(state, "wait_for_guest_net_routable"))
        guestip_request_set_routable(request, true);
    return add_ignored(state, request, error);
}

static void append_addresses(TfValue *list, const GuestipInterface *interface, GuestipFamily family)
{
    for (size_t i = 0; i < guestip_interface_get_n_addresses(interface); i++) {
        const GuestipAddress *address = guestip_interface_get_address(interface, i);

        if (guestip_address_get_family(address) == family)
            tf_append(list, NULL, tf_value_new_string(guestip_address_get_text(address)));
    }
}

/* If guestip has not asked about a running VM, the provider's own outputs stay. For a VM that is
 * off, the provider would go on reporting the last address. */
static void store_outputs(TfValue *state, const GuestipResult *result)
{
    if (!result) {
        if (is_off(state)) {
            tf_set(state, "guest_ip_addresses", tf_value_new_list());
            tf_set_string(state, "default_ip_address", "");
        }
        return;
    }

    TfValue *all = tf_value_new_list();
    for (size_t i = 0; i < guestip_result_get_n_interfaces(result); i++) {
        append_addresses(all, guestip_result_get_interface(result, i), GUESTIP_FAMILY_IPV4);
        append_addresses(all, guestip_result_get_interface(result, i), GUESTIP_FAMILY_IPV6);
    }
    tf_set(state, "guest_ip_addresses", all);
    tf_set_string(state, "default_ip_address", guestip_result_get_address(result) ?: "");
}

static const TfAttribute added[] = {
    UPSTREAM_LIST("network_interface", additions_for_nic),
    READY_BLOCK_ATTRIBUTE,
    RESULT_ATTRIBUTES,
    { 0 },
};

static const char *const unrelated_to_addresses[] = {
    "name",
    "annotation",
    "tags",
    "custom_attributes",
    "folder",
    "force_power_off",
    "imported",
    "change_version",
    "reboot_required",
    "*_timeout",
    NULL,
};

static const char vm_doc[] =
    "Without rules, a VM waits for an address on any NIC, unless both `wait_for_guest_net_timeout` "
    "and `wait_for_guest_ip_timeout` are off. It heeds `ignored_guest_ips` and, if it has no "
    "rules, `wait_for_guest_net_routable`.\n\n"
    "The time limit is the sum of those two limits, or else 5 minutes. Running out of time is "
    "always an error. `read_host_keys` is refused, since it needs a QEMU guest agent.";

static const FrontedResource virtual_machine = {
    .added = { "vsphere_virtual_machine", vm_doc, .attributes = added },
    .nics = "network_interface",
    .required_paths = (const char *const[]){ "id", "wait_for_guest_net_timeout",
                                             "wait_for_guest_ip_timeout", NULL },
    .outputs = (const char *const[]){ "default_ip_address", "guest_ip_addresses", NULL },
    .lacks_host_keys = true,
    .unrelated_to_addresses = unrelated_to_addresses,
    .switch_off = switch_off,
    .switch_back = switch_back,
    .read_settings = read_settings,
    .add_conditions = add_conditions,
    .store_outputs = store_outputs,
};

const FrontedProvider vsphere_fronted_provider = {
    .name = "vsphere",
    .source = "vmware/vsphere",
    .doc = "The front also serves this provider under its former name, `hashicorp/vsphere`. It has "
           "run with version 2.16.1, and only against govmomi's simulator, without clones or "
           "customization.\n\n"
           "It logs in to the block's `vsphere_server` with its `user` and `password`, and heeds "
           "`allow_unverified_ssl`.",
    .resources = (const FrontedResource *const[]){ &virtual_machine, NULL },
    .configure = configure,
};
