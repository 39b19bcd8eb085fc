/* Describes dmacvicar/libvirt, from version 0.9 on, to the front. Its domain has no outputs with
 * addresses. Each of its interfaces has a `wait_for_ip` object of the provider's own, so guestip's
 * rule list of that name is not added. */
#include "terraform/providers/front/fronted-provider.h"
#include "terraform/wait/libvirt-provider-uri.h"

#define NICS "devices.interfaces"

enum {
    DEFAULT_TIMEOUT_SECONDS = 300
};

/* `+sshcmd` is the provider's word for running the ssh program, which libvirt calls `+ssh`. */
static bool configure(const TfValue *config, HypervisorAccess *hypervisor, GError **error)
{
    g_autoptr(GString) uri = g_string_new(
        provider_block_string(config, "uri", "LIBVIRT_DEFAULT_URI") ?: "qemu:///system");

    hypervisor->address = g_strdup(uri->str);
    g_string_replace(uri, "+sshcmd:", "+ssh:", 1);
    hypervisor->uri = libvirt_provider_uri_translate(uri->str, error);
    return hypervisor->uri != NULL;
}

static bool switch_off(const TfValue *schema_tree, bool is_create, TfValue *prior, TfValue *wanted)
{
    for (size_t i = 0; i < tf_count(wanted, NICS); i++) {
        TfValue *nic = tf_edit_item(wanted, NICS, i);

        if (tf_has_member(nic, "wait_for_ip"))
            tf_set(nic, "wait_for_ip", NULL);
    }
    return true;
}

static void switch_back(const TfValue *original, TfValue *state)
{
    for (size_t i = 0; i < tf_count(state, NICS); i++) {
        TfValue *nic = tf_edit_item(state, NICS, i);

        if (tf_has_member(nic, "wait_for_ip"))
            tf_set(nic, "wait_for_ip",
                   tf_value_copy(tf_get(tf_item(original, NICS, i), "wait_for_ip")));
    }
}

static WaitSettings read_settings(const TfValue *state)
{
    int64_t seconds = 0;

    for (size_t i = 0; i < tf_count(state, NICS); i++) {
        const TfValue *own_wait = tf_get(tf_item(state, NICS, i), "wait_for_ip");
        const TfValue *timeout = tf_get(own_wait, "timeout");

        if (own_wait)
            seconds = MAX(seconds, timeout ? tf_get_int(timeout, NULL) : DEFAULT_TIMEOUT_SECONDS);
    }
    return (WaitSettings){
        .vm = tf_get_string(state, "uuid"),
        .is_off = !tf_get_bool(state, "running") || tf_get_bool(state, "create.paused"),
        .timeout_ms = MIN(seconds ?: DEFAULT_TIMEOUT_SECONDS, G_MAXINT32) * 1000,
        .timeout_is_error = true,
    };
}

/* One wait has one set of sources for all NICs. So the sources are limited only if every
 * `wait_for_ip` names one. */
static bool add_sources(const TfValue *state, VmWait *wait, GError **error)
{
    g_autoptr(GString) sources = g_string_new(NULL);
    g_autoptr(GuestipError) problem = NULL;

    for (size_t i = 0; i < tf_count(state, NICS); i++) {
        const TfValue *own_wait = tf_get(tf_item(state, NICS, i), "wait_for_ip");
        const char *source = tf_get_string(own_wait, "source") ?: "any";

        if (own_wait && !g_str_equal(source, "lease") && !g_str_equal(source, "agent"))
            return true;
        if (own_wait)
            g_string_append_printf(sources, "%s%s", sources->len ? "," : "", source);
    }
    return sources->len == 0 ||
           guestip_request_add_sources(vm_wait_get_request(wait), sources->str, &problem) ||
           propagate_guestip_error(problem, error);
}

static bool add_conditions(const TfValue *state, VmWait *wait, bool *needed, GError **error)
{
    for (size_t i = 0; i < tf_count(state, NICS); i++) {
        g_autoptr(TfValue) nic = tf_value_copy(tf_item(state, NICS, i));
        const bool has_own_wait = tf_get(nic, "wait_for_ip") != NULL;

        tf_remove_member(nic, "wait_for_ip");
        if (!conditions_add_nic(wait, nic, (int64_t)i, has_own_wait, error))
            return false;
    }
    return add_sources(state, wait, error);
}

static const TfAttribute nic_attributes[] = { FAMILY_RULE_ATTRIBUTES(0), { 0 } };
static const TfAttribute device_attributes[] = { UPSTREAM_LIST("interfaces", nic_attributes),
                                                 { 0 } };

static const TfAttribute added[] = {
    UPSTREAM_OBJECT("devices", device_attributes),
    READY_BLOCK_ATTRIBUTE,
    RESULT_ATTRIBUTES,
    { 0 },
};

static const char domain_doc[] =
    "Without rules, a domain waits for an address on each interface that has `wait_for_ip`, and "
    "heeds its `source`. That `wait_for_ip` stays the provider's own setting, so guestip adds only "
    "`wait_for_ipv4` and `wait_for_ipv6`.\n\n"
    "The time limit is the longest `wait_for_ip.timeout`, or else 5 minutes. Running out of time "
    "is always an error.";

static const FrontedResource domain = {
    .added = { "libvirt_domain", domain_doc, .attributes = added },
    .nics = NICS,
    .required_paths = (const char *const[]){ "uuid", "running", NULL },
    .outputs = (const char *const[]){ NULL },
    .unrelated_to_addresses = (const char *const[]){ NULL }, /* Every update restarts the domain. */
    .switch_off = switch_off,
    .switch_back = switch_back,
    .read_settings = read_settings,
    .add_conditions = add_conditions,
};

const FrontedProvider libvirt_fronted_provider = {
    .name = "libvirt",
    .source = "dmacvicar/libvirt",
    .doc = "The front serves version 0.9 and later, and has run with 0.9.7 on real libvirt and "
           "QEMU. It connects to the block's `uri`, or else to `LIBVIRT_DEFAULT_URI`, or else to "
           "`qemu:///system`.",
    .resources = (const FrontedResource *const[]){ &domain, NULL },
    .configure = configure,
};
