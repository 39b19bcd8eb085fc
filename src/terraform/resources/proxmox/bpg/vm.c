/* The handlers of proxmox_virtual_environment_vm. */
#include "terraform/resources/proxmox/bpg/vm.h"

#include "terraform/resources/proxmox/resources.h"
#include "terraform/resources/proxmox/vm/wait.h"

#include <string.h>

static bool validate_vm(TfCall *call, GError **error)
{
    if (tf_count(call->config, "mac_addresses") > 0) {
        tf_warning(call, "mac_addresses", "The setting has no effect",
                   "It tells what the guest reports. Set mac_address in a network_device.");
    }
    for (size_t i = 0; i < tf_count(call->config, "disk"); i++) {
        const TfValue *disk = tf_item(call->config, "disk", i);

        stored_warn_of_unfit(call, bpg_disk_attributes, disk, tf_get_nonempty(disk, "interface"));
    }
    return validate_blocks_rules(call, "network_device") && vm_validate(call, error);
}

static void replace_if_retyped(TfCall *call, const char *path)
{
    if (tf_get(call->prior, path) && tf_get(call->state, path) && tf_changed(call, path))
        tf_require_replace(call, path);
}

/* Not left to the table, by which a block that is added, removed or not known yet would count. */
static void replace_if_reimaged(TfCall *call)
{
    for (size_t i = 0; i < tf_count(call->state, "disk"); i++) {
        const TfValue *disk = tf_item(call->state, "disk", i);
        const TfValue *old = find_block(call->prior, "disk", "interface", disk);

        if (old && (tf_is_unknown(disk, "file_id") ||
                    g_strcmp0(tf_get_nonempty(old, "file_id"), tf_get_nonempty(disk, "file_id"))))
            tf_require_replace(call, "disk");
    }
}

/* A volume that moves gets another name, and perhaps another format. */
static void plan_moved_disks(TfCall *call)
{
    for (size_t i = 0; i < tf_count(call->state, "disk"); i++) {
        TfValue *disk = tf_edit_item(call->state, "disk", i);
        const TfValue *old = find_block(call->prior, "disk", "interface", disk);
        const TfValue *written = find_block(call->config, "disk", "interface", disk);

        if (!old || tf_value_equal(tf_get(old, "datastore_id"), tf_get(disk, "datastore_id")))
            continue;
        if (tf_is_empty(written, "path_in_datastore"))
            tf_set_unknown(disk, "path_in_datastore");
        if (tf_is_empty(written, "file_format"))
            tf_set_unknown(disk, "file_format");
    }
    if (tf_changed(call, "initialization.0.datastore_id") &&
        tf_count(call->state, "initialization") &&
        tf_is_empty(call->config, "initialization.0.file_format"))
        tf_set_unknown(call->state, "initialization.0.file_format");
}

static bool plan_update(TfCall *call)
{
    static const char *const bear_on_addresses[] = {
        "started",
        "template",
        "network_device",
        "agent.0.enabled",
        "agent.0.wait_for_ip",
        "initialization.0.ip_config",
    };

    if (tf_changed(call, "node_name") && !tf_get_bool(call->state, "migrate"))
        tf_require_replace(call, "node_name");
    replace_if_reimaged(call);
    replace_if_retyped(call, "efi_disk.0.type");
    replace_if_retyped(call, "tpm_state.0.version");
    if (tf_get_bool(call->prior, "template") && !tf_will_replace(call)) {
        if (tf_changed(call, "template") && tf_is_known(call->state, "template")) {
            return tf_error(call, "template", "A template cannot become a VM again",
                            "Clone it, or replace it with -replace.");
        }
        tf_set(call->state, "started", tf_value_copy(tf_get(call->prior, "started")));
    }
    tf_set(call->state, "mac_addresses", tf_value_copy(tf_get(call->prior, "mac_addresses")));
    if (tf_count(call->state, "initialization") > 0)
        vm_keep_when_empty(call, "initialization.0.interface");
    plan_moved_disks(call);

    for (size_t i = 0; i < G_N_ELEMENTS(bear_on_addresses); i++) {
        if (tf_changed(call, bear_on_addresses[i]))
            bpg_addresses_set_unknown(call->state);
    }
    return true;
}

static bool plan_vm(TfCall *call, GError **error)
{
    if (call->prior)
        return plan_update(call) && vm_plan(call, error);
    if (tf_get_int(call->state, "vm_id") < 0)
        tf_set_unknown(call->state, "vm_id");
    bpg_addresses_set_unknown(call->state);
    return vm_plan(call, error);
}

static bool create_vm(TfCall *call, GError **error)
{
    g_autoptr(Life) life = life_new(call);

    if (!life_create(life, error) || !bpg_wait(life, error))
        return false;
    if (!tf_get_bool(call->state, "reboot") || !guest_is_running(life->guest))
        return true;
    return life_restart(life, error) && bpg_wait(life, error);
}

static bool update_vm(TfCall *call, GError **error)
{
    g_autoptr(Life) life = life_new(call);
    const bool asked_to_wait = tf_is_unknown(call->state, "ipv4_addresses");

    if (!life_update(life, error))
        return false;
    if (life->restart_pending) {
        tf_warning(call, "reboot_after_update", "The VM needs a restart",
                   "Some changes take effect only when VM %" G_GINT64_FORMAT " is next started.",
                   life->guest->id);
    }
    return (!asked_to_wait && !life->started) || bpg_wait(life, error);
}

static bool read_vm(TfCall *call, GError **error)
{
    g_autoptr(Life) life = life_new(call);

    return life_refresh(life, error) && (!life->guest || bpg_look(life, error));
}

static bool import_vm(TfCall *call, GError **error)
{
    const char *slash = strchr(call->import_id, '/');

    if (!slash || !vm_id_parse(slash + 1)) {
        return tf_error(call, NULL, "Invalid import id", "\"%s\" is not NODE/VMID.",
                        call->import_id);
    }
    stored_set_defaults(bpg_vm_attributes, call->state);
    tf_set_string(call->state, "id", slash + 1);
    return true;
}

const TfResource bpg_vm_resource = {
    .name = "proxmox_virtual_environment_vm",
    .doc = "A QEMU VM, in the schema of bpg/proxmox. Where its agent is enabled, creating it waits "
           "for its addresses.",
    .attributes = bpg_vm_attributes,
    .legacy = true,
    .validate = validate_vm,
    .plan = plan_vm,
    .create = create_vm,
    .read = read_vm,
    .update = update_vm,
    .delete = vm_delete,
    .roll_back = vm_roll_back,
    .import = import_vm,
    .import_doc = "`NODE/VMID`.",
    .data = &bpg_dialect,
};
