/* Planning a libvirt_domain. A change that no update could make replaces the domain; another way
 * of saying what the domain is already must not. */
#include "terraform/resources/common/rows.h"
#include "terraform/resources/common/rule-lists.h"
#include "terraform/resources/libvirt/domain/domain.h"
#include "terraform/resources/libvirt/state.h"
#include "terraform/resources/libvirt/storage.h"
#include "terraform/resources/libvirt/xml-path.h"

typedef bool (*SameFunc)(TfCall *call);

static bool same_disks(TfCall *call)
{
    return disks_are_same(tf_get(call->prior, "disk"), tf_get(call->config, "disk"));
}

static bool same_command_line(TfCall *call)
{
    g_autofree char *before = domain_command_line(call->prior);
    g_autofree char *after = domain_command_line(call->state);

    return g_str_equal(before, after);
}

static char *boot_order(const TfValue *domain)
{
    GString *order = g_string_new(NULL);

    for (size_t i = 0; i < tf_count(domain, "boot_device"); i++) {
        g_auto(GStrv) devices = tf_get_strv(tf_item(domain, "boot_device", i), "dev");
        for (char **device = devices; *device; device++)
            g_string_append_printf(order, "%s ", *device);
    }
    return g_string_free(order->len ? order : g_string_append(order, "hd "), false);
}

static bool same_boot_order(TfCall *call)
{
    g_autofree char *before = boot_order(call->prior);
    g_autofree char *after = boot_order(call->state);

    return g_str_equal(before, after);
}

static bool has_default_video(const TfValue *domain)
{
    const char *type = tf_get_nonempty(domain, "video.0.type");

    return !type || g_str_equal(type, "cirrus");
}

static bool same_video(TfCall *call)
{
    return has_default_video(call->prior) && has_default_video(call->state);
}

static const xmlNode *find_arch(TfCall *call)
{
    g_autoptr(virConnect) connection = host_connect(call);

    return machine_find_arch(connection ? host_capabilities(call, connection) : NULL,
                             tf_get_nonempty(call->prior, "arch"));
}

static bool same_machine(TfCall *call)
{
    g_autoptr(virDomain) domain = domain_find(call);
    g_autoptr(xmlDoc) document = domain ? domain_describe(call, domain) : NULL;

    return document &&
           machine_matches(find_arch(call), tf_get_string(call->state, "machine"),
                           xml_value(xmlDocGetRootElement(document), "os/type/@machine"));
}

static bool runs_on_qemu(const TfValue *domain)
{
    const char *type = tf_get_nonempty(domain, "type");

    return !type || g_str_equal(type, "kvm") || g_str_equal(type, "qemu");
}

/* Without KVM, both types are emulation. */
static bool same_type(TfCall *call)
{
    return runs_on_qemu(call->prior) && runs_on_qemu(call->state) &&
           !machine_has_kvm(find_arch(call));
}

static const struct {
    const char *path;
    SameFunc is_same;
} fixed[] = {
    { "boot_device", same_boot_order },
    { "cmdline", same_command_line },
    { "disk", same_disks },
    { "machine", same_machine },
    { "type", same_type },
    { "video", same_video },
};

static void plan_fixed(TfCall *call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++) {
        const char *path = fixed[i].path;

        if (!tf_changed(call, path))
            continue;
        if (tf_is_known(call->config, path) && fixed[i].is_same(call))
            copy_at(call->state, call->prior, path);
        else
            tf_require_replace(call, path);
    }
}

/* An import finds only the volume's key, without the random half of the id. */
static void plan_ignition(TfCall *call)
{
    const char *id = tf_get_nonempty(call->state, "coreos_ignition");
    g_autofree char *key = id ? storage_key_in(id) : NULL;

    if (key && g_strcmp0(key, tf_get_string(call->prior, "coreos_ignition")) == 0)
        copy_at(call->state, call->prior, "coreos_ignition");
}

static void plan_attachment(TfCall *call, size_t index)
{
    const TfValue *before = tf_item(call->prior, NICS, index);
    const TfValue *config = tf_item(call->config, NICS, index);
    TfValue *nic = tf_edit_item(call->state, NICS, index);
    const char *wanted = nic_attachment(config);
    const char *attribute = wanted ? wanted : nic_attachment(before);
    const char *path = tf_path(call, NICS ".%zu.%s", index, attribute ? attribute : "");

    /* A block that names nothing says nothing against a network, as that is computed. */
    if (attribute && tf_changed(call, path))
        tf_require_replace(call, path);
    else
        nic_copy_attachment(nic, before);
}

static bool has_all_addresses(const TfValue *stored, const TfValue *config)
{
    g_auto(GStrv) have = tf_get_strv(stored, "addresses");
    g_auto(GStrv) wanted = tf_get_strv(config, "addresses");

    for (char **address = wanted; *address; address++) {
        if (!g_strv_contains((const char *const *)have, *address))
            return false;
    }
    return tf_is_known(config, "addresses");
}

static void plan_addresses(TfCall *call, size_t index)
{
    const TfValue *before = tf_item(call->prior, NICS, index);
    const TfValue *config = tf_item(call->config, NICS, index);
    TfValue *nic = tf_edit_item(call->state, NICS, index);
    const bool configured = tf_is_unknown(config, "addresses") || tf_count(config, "addresses") > 0;
    const bool was_configured = tf_get_bool(before, "addresses_configured");

    /* The peer stores the configured addresses among those that it found, with no mark. */
    const bool from_peer = tf_is_null(before, "addresses_configured");
    if ((!configured && !was_configured) ||
        (configured && from_peer && has_all_addresses(before, config))) {
        copy_at(nic, before, "addresses");
    } else {
        if (tf_is_unknown(config, "addresses"))
            tf_set_unknown(nic, "addresses_configured");
        else
            tf_set_bool(nic, "addresses_configured", configured);
        if (!configured)
            tf_set_unknown(nic, "addresses");
    }

    if (nic_needs_reserving(call, index)) {
        tf_set_unknown(nic, "reserved_addresses");
        if (!tf_get_nonempty(nic, "hostname"))
            tf_set_unknown(nic, "hostname");
    }
}

bool nic_needs_reserving(TfCall *call, size_t index)
{
    const bool configured = tf_count(tf_item(call->config, NICS, index), "addresses") > 0;

    return tf_changed(call, tf_path(call, NICS ".%zu.hostname", index)) ||
           tf_changed(call, tf_path(call, NICS ".%zu.addresses_configured", index)) ||
           (configured && tf_changed(call, tf_path(call, NICS ".%zu.addresses", index)));
}

static bool asks_for_another_address(TfCall *call, size_t index)
{
    const TfValue *before = tf_item(call->prior, NICS, index);
    const TfValue *nic = tf_item(call->state, NICS, index);

    for (size_t i = 0; i < N_RULE_LISTS; i++) {
        if (tf_changed(call, tf_path(call, NICS ".%zu.%s", index, rule_lists[i].argument)))
            return true;
    }
    return nic_is_awaited(nic) && !nic_is_awaited(before);
}

bool domain_update_waits(TfCall *call)
{
    bool waits = tf_changed(call, "running");

    for (size_t i = 0; i < tf_count(call->state, NICS); i++)
        waits = waits || asks_for_another_address(call, i);
    return waits && domain_is_awaited(call->state) &&
           (tf_is_unknown(call->state, "running") || tf_get_bool(call->state, "running"));
}

static void plan_wait(TfCall *call)
{
    results_set_unknown(call->state);
    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        TfValue *nic = tf_edit_item(call->state, NICS, i);

        if (tf_count(tf_item(call->config, NICS, i), "addresses") > 0 || !nic_is_awaited(nic))
            continue;
        tf_set_unknown(nic, "addresses");
        tf_set_unknown(nic, "reserved_addresses");
        if (!tf_get_nonempty(nic, "hostname"))
            tf_set_unknown(nic, "hostname");
    }
}

static void plan_new_domain(TfCall *call)
{
    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        TfValue *nic = tf_edit_item(call->state, NICS, i);

        if (tf_count(nic, "addresses") == 0)
            tf_set_unknown(nic, "addresses");
    }
}

bool domain_plan(TfCall *call, GError **error)
{
    if (!call->prior) {
        plan_new_domain(call);
        return true;
    }

    plan_fixed(call);
    plan_ignition(call);
    if (!tf_get_nonempty(call->prior, "cloudinit") && tf_changed(call, "cloudinit"))
        tf_require_replace(call, "cloudinit");
    if (tf_count(call->state, NICS) != tf_count(call->prior, NICS))
        return !tf_failed(call);

    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        plan_attachment(call, i);
        plan_addresses(call, i);
    }
    if (domain_update_waits(call))
        plan_wait(call);
    return !tf_failed(call);
}
