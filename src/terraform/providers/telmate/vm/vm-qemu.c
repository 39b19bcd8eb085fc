/* The handlers of proxmox_vm_qemu. */
#include "terraform/providers/telmate/vm/vm-qemu.h"

#include "terraform/providers/telmate/resources.h"
#include "terraform/providers/telmate/vm/wait-start.h"

#include <string.h>

static bool validate_vm(TfCall *call, GError **error)
{
    const TfValue *config = call->config;

    if (tf_is_empty(config, "target_node") && tf_is_empty(config, "target_nodes"))
        tf_error(call, NULL, "Missing argument", "Set target_node or target_nodes.");
    if (tf_get_bool(config, "skip_ipv4") && tf_get_bool(config, "skip_ipv6")) {
        tf_error(call, "skip_ipv6", "Both families are skipped",
                 "To wait for nothing, set define_connection_info = false.");
    }
    if (tf_get_bool(config, "pxe") && tf_is_known(config, "boot") &&
        !g_pattern_match_simple("order=*net*", tf_get_string(config, "boot") ?: ""))
        tf_error(call, "pxe", "No NIC to boot from", "Set boot, such as \"order=scsi0;net0\".");
    if (tf_get_nonempty(config, "hagroup") && tf_is_empty(config, "hastate"))
        tf_warning(call, "hagroup", "hagroup has no effect", "It needs hastate.");
    return telmate_validate_drives(call) && validate_blocks_rules(call, "network") &&
           vm_validate(call, error);
}

/* Attributes that spell the same settings. A state, above all one that Telmate/proxmox wrote, can
 * hold values in them that the configuration only implies. */
static const char *const spellings[][7] = {
    { "cpu", "cores", "sockets", "cpu_type", "numa", "vcpus" },
    { "startup_shutdown", "startup" },
    { "power_state", "vm_state" },
    { "disks", "disk" },
};

static bool mean_the_same(TfCall *call, const TfValue *a, const TfValue *b)
{
    g_autoptr(Spec) first = vm_describe(call, a, NULL);
    g_autoptr(Spec) second = vm_describe(call, b, NULL);
    g_autoptr(Spec) changes = spec_changes(first, second);

    return spec_is_empty(changes);
}

static void keep_spelling(TfCall *call, const char *const *names)
{
    g_autoptr(TfValue) kept = tf_value_copy(call->state);
    bool differs = false;

    for (const char *const *name = names; *name; name++) {
        /* What the user writes has to reach the state, where others may refer to it. */
        if (!tf_is_known(call->config, *name) ||
            (!tf_is_empty(call->config, *name) && tf_is_empty(call->prior, *name)))
            return;
        differs |= tf_changed(call, *name);
        tf_set(kept, *name, tf_value_copy(tf_get(call->prior, *name)));
    }
    if (!differs || !mean_the_same(call, kept, call->state))
        return;
    for (const char *const *name = names; *name; name++)
        tf_set(call->state, *name, tf_value_copy(tf_get(call->prior, *name)));
}

static void keep_prior(TfCall *call, const char *name)
{
    tf_set(call->state, name, tf_value_copy(tf_get(call->prior, name)));
}

static bool bears_on_addresses(const TfCall *call)
{
    static const char *const names[] = {
        "power_state", "vm_state",  "network",   "agent",
        "ipconfig0",   "skip_ipv4", "skip_ipv6", "define_connection_info",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (tf_changed(call, names[i]))
            return true;
    }
    return false;
}

static void plan_update(TfCall *call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        keep_spelling(call, spellings[i]);
    if (!telmate_boot_is_old_form(call->state) && tf_is_known(call->state, "boot"))
        keep_prior(call, "bootdisk");
    if (tf_is_empty(call->state, "hastate") && tf_is_empty(call->prior, "hastate"))
        keep_prior(call, "hagroup");
    if (tf_changed(call, "target_node") || tf_changed(call, "target_nodes")) {
        tf_set_unknown(call->state, "id");
        tf_set_unknown(call->state, "current_node");
    }
    if (tf_changed(call, "disk") || tf_changed(call, "disks"))
        tf_set_unknown(call->state, "unused_disk");
    if (tf_get_bool(call->prior, "reboot_required") && tf_get_bool(call->state, "automatic_reboot"))
        tf_set_unknown(call->state, "reboot_required");
    if (bears_on_addresses(call))
        telmate_addresses_set_unknown(call->state);
}

static bool plan_vm(TfCall *call, GError **error)
{
    if (call->prior)
        plan_update(call);
    else if (tf_get_int(call->state, "vmid") <= 0)
        tf_set_unknown(call->state, "vmid");
    return vm_plan(call, error);
}

static bool learn_release(Life *life, GError **error)
{
    Cluster *cluster = life->job.cluster;

    if (g_atomic_int_get(&cluster->release))
        return true;

    g_autoptr(json_object) version = job_get(&life->job, "/version", NULL, error);

    g_atomic_int_set(&cluster->release,
                     (int)g_ascii_strtoll(json_member_string(version, "version") ?: "0", NULL, 10));
    return version != NULL;
}

static bool create_vm(TfCall *call, GError **error)
{
    g_autoptr(Life) life = life_new(call);

    tf_set_bool(call->state, "reboot_required", false);
    return learn_release(life, error) && life_create(life, error) && telmate_wait(life, error);
}

static bool report_withheld_restart(TfCall *call, const Guest *guest)
{
    static const char summary[] = "The VM needs a restart";
    g_autofree char *detail =
        g_strdup_printf("Some changes take effect only when VM %" G_GINT64_FORMAT
                        " is next started. With automatic_reboot = true, apply restarts it.",
                        guest->id);

    if (g_strcmp0(tf_get_string(call->state, "automatic_reboot_severity"), "warning") == 0) {
        tf_warning(call, "automatic_reboot", summary, "%s", detail);
        return true;
    }
    tf_keep_state(call);
    return tf_error(call, "automatic_reboot", summary, "%s", detail);
}

static bool update_vm(TfCall *call, GError **error)
{
    g_autoptr(Life) life = life_new(call);
    const bool asked_to_wait = tf_is_unknown(call->state, "ssh_host");
    const bool asked_to_restart = tf_is_unknown(call->state, "reboot_required");

    if (!learn_release(life, error) || !life_update(life, error))
        return false;
    if (asked_to_restart && !life->started && guest_is_running(life->guest) &&
        !life_restart(life, error))
        return false;
    if (life->restart_pending || life->started || asked_to_restart)
        tf_set_bool(call->state, "reboot_required", life->restart_pending);

    if (!life->restart_pending)
        return (!asked_to_wait && !life->started) || telmate_wait(life, error);
    return (!asked_to_wait || telmate_look(life, error)) &&
           report_withheld_restart(call, life->guest);
}

static bool read_vm(TfCall *call, GError **error)
{
    g_autoptr(Life) life = life_new(call);

    if (!life_refresh(life, error))
        return false;
    if (!life->guest)
        return true;

    g_autoptr(Texts) pending =
        guest_is_running(life->guest) ? guest_read_pending(life->guest, error) : texts_new();

    if (!pending)
        return false;
    tf_set_bool(call->state, "reboot_required", g_tree_nnodes(pending) > 0);
    return telmate_look(life, error);
}

static bool import_vm(TfCall *call, GError **error)
{
    tf_set_string(call->state, "id", call->import_id);
    if (!strstr(call->import_id, "/qemu/") || !telmate_dialect.id(call->state)) {
        return tf_error(call, NULL, "Invalid import id", "\"%s\" is not NODE/qemu/VMID.",
                        call->import_id);
    }
    stored_set_defaults(call->resource->attributes, call->state);
    return true;
}

const TfResource *telmate_vm_resource(void)
{
    static TfResource resource = {
        .name = "proxmox_vm_qemu",
        .doc = "A QEMU VM, in the schema of Telmate/proxmox 3. Where its agent is enabled, "
               "creating it waits for the first NIC's address.",
        .like_sdkv2 = true,
        .validate = validate_vm,
        .plan = plan_vm,
        .create = create_vm,
        .read = read_vm,
        .update = update_vm,
        .delete = vm_delete,
        .roll_back = vm_roll_back,
        .import = import_vm,
        .import_doc = "`NODE/qemu/VMID`.",
        .data = &telmate_dialect,
    };

    resource.attributes = telmate_vm_attributes();
    return &resource;
}
