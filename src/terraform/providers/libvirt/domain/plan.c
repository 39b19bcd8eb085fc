/* Plans a libvirt_domain. An edit that only spells the same domain in another way plans no change.
 * A real change is made in place, and the plan warns if the guest has to restart for it. */
#include "terraform/providers/libvirt/domain/plan.h"

#include "terraform/plugin/compare.h"
#include "terraform/providers/libvirt/domain/addresses.h"
#include "terraform/providers/libvirt/domain/change.h"
#include "terraform/providers/libvirt/domain/definition.h"
#include "terraform/providers/libvirt/domain/disk-block.h"
#include "terraform/providers/libvirt/domain/live-change.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/domain/machine-type.h"
#include "terraform/providers/libvirt/domain/nic-plan.h"
#include "terraform/providers/libvirt/domain/nics.h"
#include "terraform/providers/libvirt/domain/replacement.h"
#include "terraform/providers/libvirt/domain/schema.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/state-merge.h"
#include "terraform/providers/libvirt/xml-path.h"
#include "terraform/wait/attributes.h"
#include "terraform/wait/rule-lists.h"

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
    g_autoptr(virConnect) connection = provider_host_connect(call);

    return machine_find_arch(connection ? provider_host_capabilities(call, connection) : NULL,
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

/* On a host without KVM, "kvm" and "qemu" both mean emulation. */
static bool same_type(TfCall *call)
{
    return runs_on_qemu(call->prior) && runs_on_qemu(call->state) &&
           !machine_has_kvm(find_arch(call));
}

/* Attributes that can differ from the state and still mean the same, each with its test for
 * that. */
static const struct {
    const char *path;
    SameFunc is_same;
} respellings[] = {
    { "boot_device", same_boot_order },
    { "cmdline", same_command_line },
    { "disk", same_disks },
    { "machine", same_machine },
    { "type", same_type },
    { "video", same_video },
};

static void keep_stored_spellings(TfCall *call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(respellings); i++) {
        const char *path = respellings[i].path;

        if (tf_changed(call, path) && tf_is_known(call->config, path) &&
            respellings[i].is_same(call))
            copy_at(call->state, call->prior, path);
    }
}

/* A SCSI disk keeps its WWN wherever its block has moved to. */
static void plan_wwn(TfCall *call, TfValue *disk)
{
    if (disk_bus(disk) != DISK_BUS_SCSI) {
        tf_set(disk, "wwn", NULL);
        return;
    }
    tf_set_unknown(disk, "wwn");
    for (size_t i = 0; i < tf_count(call->prior, "disk"); i++) {
        const TfValue *before = tf_item(call->prior, "disk", i);

        if (disk_bus(before) == DISK_BUS_SCSI && disk_same_source(before, disk))
            copy_at(disk, before, "wwn");
    }
}

/* The whole list is unknown while any block is, because only then is it certain which stored
 * spellings can stay. */
static void plan_disks(TfCall *call)
{
    if (!tf_is_known(call->config, "disk"))
        tf_set_unknown(call->state, "disk");
    if (!tf_changed(call, "disk"))
        return;
    for (size_t i = 0; i < tf_count(call->state, "disk"); i++) {
        if (!tf_get_nonempty(tf_item(call->config, "disk", i), "wwn"))
            plan_wwn(call, tf_edit_item(call->state, "disk", i));
    }
}

/* When a domain gains or loses its firmware, `nvram` becomes unknown, because libvirt chooses the
 * file. */
static void plan_nvram(TfCall *call)
{
    if (tf_changed(call, "firmware") && tf_is_empty(call->config, "nvram") &&
        (tf_is_empty(call->prior, "firmware") || !tf_get_nonempty(call->state, "firmware")))
        tf_set_unknown(call->state, "nvram");
}

/* Whether a value that is not known yet may turn out to need a restart. */
static bool has_unknown_hardware(const TfCall *call)
{
    static const char *const harmless[] = { "autostart", "description", "disk",  "metadata",
                                            NICS,        "qemu_agent",  "ready", "running",
                                            "timeouts",  NULL };

    for (const TfAttribute *row = domain_attributes; row->name; row++) {
        const bool is_swapped =
            g_str_equal(row->name, "cloudinit") && tf_get_nonempty(call->prior, row->name);

        if (!g_strv_contains(harmless, row->name) && !is_swapped &&
            !tf_is_known(call->config, row->name))
            return true;
    }
    for (size_t i = 0; i < tf_count(call->config, "disk"); i++) {
        const TfValue *disk = tf_item(call->config, "disk", i);

        if (tf_is_unknown(disk, "file") || tf_is_unknown(disk, "url") ||
            tf_is_unknown(disk, "scsi"))
            return true;
    }
    return tf_is_unknown(call->config, "disk") || tf_is_unknown(call->config, NICS);
}

/* If a restart is possible but not certain, returns the words that complete "will be restarted if".
 * Otherwise returns NULL. */
static const char *find_restart_condition(const TfCall *call, virDomain *domain,
                                          const DomainChange *change)
{
    if (!change->live)
        return virDomainHasManagedSaveImage(domain, 0) == 1
                   ? "it was saved to disk with other hardware than it is to have"
                   : NULL;
    if (has_unknown_hardware(call))
        return "the values that are not known yet need that";
    if (change->pending->restart)
        return NULL;
    if (live_change_unplugs(change))
        return "its guest does not let go of a disk or NIC";
    return live_change_plugs_awaited_nic(change) ? "its guest does not set up the new NIC by itself"
                                                 : NULL;
}

/* Warns of a restart, and returns whether there may be one. */
static bool announce_restart(TfCall *call, virDomain *domain, const DomainChange *change)
{
    const char *name = tf_get_string(call->state, "name");
    const char *condition = find_restart_condition(call, domain, change);

    if (condition)
        tf_warning(call, NULL, "The domain may restart",
                   "%s will be shut down cleanly and started again if %s.", name, condition);
    else if (change->pending->restart)
        tf_warning(call, NULL, "The domain will restart",
                   "This change cannot be made while %s runs, so it will be shut down cleanly and "
                   "started again.",
                   name);
    return condition || change->pending->restart;
}

static bool asks_for_another_address(const TfCall *call, size_t index)
{
    const TfValue *nic = tf_item(call->state, NICS, index);
    const TfValue *before = nics_find_same(call->prior, nic);

    /* The results have an entry for each block, so even another order is a reason to wait. */
    if (!before || before != tf_item(call->prior, NICS, index))
        return true;
    for (size_t i = 0; i < N_RULE_LISTS; i++) {
        const char *name = rule_lists[i].argument;

        if (!tf_same(&tf_string_lists, tf_get(before, name), tf_get(nic, name), true))
            return true;
    }
    return nic_is_awaited(nic) && (!nic_is_awaited(before) || nic_is_moved(before, nic));
}

static bool has_reason_to_wait(const TfCall *call)
{
    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        if (asks_for_another_address(call, i))
            return true;
    }
    return tf_count(call->state, NICS) != tf_count(call->prior, NICS) ||
           tf_changed(call, "running") || tf_changed(call, "ready") ||
           tf_get_bool(call->prior, "change_pending");
}

/* Marks the results as unknown, which is also what tells the update to wait again. */
static void plan_wait(TfCall *call)
{
    results_set_unknown(call->state);
    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        TfValue *nic = tf_edit_item(call->state, NICS, i);

        if (!nic || tf_count(tf_item(call->config, NICS, i), "addresses") > 0 ||
            !nic_may_be_reported(call->state, nic))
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

static bool plan_update(TfCall *call, virDomain *domain)
{
    g_autoptr(DomainChange) change = change_new(call, domain);
    if (!change)
        return false;
    replacement_keep_ignition(call, change);
    if (!tf_changed(call, NULL) && !tf_get_bool(call->prior, "change_pending") &&
        !change_is_due(call, change))
        return true;

    change_pair_disks(call, change);
    if (replacement_plan(call, change))
        return !tf_failed(call);

    /* This also makes Terraform run an update in which no other value changes. */
    tf_set_unknown(call->state, "change_pending");
    if (!tf_is_unknown(call->state, "running") && !tf_get_bool(call->state, "running"))
        return true;
    if (!change_merge(call, change, DEFINITION_FOR_PLAN))
        return false;

    const bool restarts = announce_restart(call, domain, change);
    if ((restarts || has_reason_to_wait(call)) && domain_is_awaited(call->state))
        plan_wait(call);
    return true;
}

bool domain_plan(TfCall *call, GError **error)
{
    if (!call->prior) {
        plan_new_domain(call);
        return replacement_check_new_domain(call);
    }

    keep_stored_spellings(call);
    plan_disks(call);
    plan_nvram(call);
    nics_plan(call);

    g_autoptr(virDomain) domain = domain_find(call);
    return domain ? plan_update(call, domain) : !tf_failed(call);
}
