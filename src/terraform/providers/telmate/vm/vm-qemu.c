/* The handlers of proxmox_vm_qemu, which join the changes to the VM with the wait for its
 * addresses. */
#include "terraform/providers/telmate/resources.h"

#include "terraform/providers/telmate/vm/address-outputs.h"
#include "terraform/providers/telmate/vm/drive-blocks.h"
#include "terraform/providers/telmate/vm/plan-checks.h"
#include "terraform/providers/telmate/vm/vm-attributes.h"
#include "terraform/providers/telmate/vm/vm-lifecycle.h"
#include "terraform/providers/telmate/vm/vm-schema.h"
#include "terraform/wait/attributes.h"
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
    if (!drive_blocks_validate(call))
        return false;
    for (size_t i = 0; i < tf_count(config, "network"); i++)
        validate_rules(call, tf_item(config, "network", i));

    /* Making the patch reports the values that Proxmox's syntax cannot carry. */
    if (!tf_failed(call))
        patch_free(vm_attributes_to_patch(call, config));
    return !tf_failed(call);
}

/* Each row lists attributes that spell the same settings. A state, above all one that
 * Telmate/proxmox wrote, can hold values in them that the configuration only implies. */
static const char *const spellings[][7] = {
    { "cpu", "cores", "sockets", "cpu_type", "numa", "vcpus" },
    { "startup_shutdown", "startup" },
    { "power_state", "vm_state" },
    { "disks", "disk" },
};

static bool mean_the_same(TfCall *call, const TfValue *a, const TfValue *b)
{
    g_autoptr(ConfigPatch) first = vm_attributes_to_patch(call, a);
    g_autoptr(ConfigPatch) second = vm_attributes_to_patch(call, b);
    g_autoptr(ConfigPatch) changes = patch_diff(first, second);

    return patch_is_empty(changes);
}

/* Keeps the state's values for one row of spellings if the plan means the same, so that it shows no
 * change. */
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
    if (!vm_boot_is_old_form(call->state) && tf_is_known(call->state, "boot"))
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
        address_outputs_set_unknown(call->state);
}

static bool plan_vm(TfCall *call, GError **error)
{
    if (call->prior)
        plan_update(call);
    else if (tf_get_int(call->state, "vmid") <= 0)
        tf_set_unknown(call->state, "vmid");
    return vm_check_plan(call);
}

/* Reads Proxmox VE's major version once, since releases before 8 refuse `ciupgrade`. */
static bool learn_release(VmOperation *operation, GError **error)
{
    Cluster *cluster = operation->context.cluster;

    if (g_atomic_int_get(&cluster->release))
        return true;

    g_autoptr(json_object) version = api_get_object(&operation->context, "/version", NULL, error);

    g_atomic_int_set(&cluster->release,
                     (int)g_ascii_strtoll(json_member_string(version, "version") ?: "0", NULL, 10));
    return version != NULL;
}

static bool create_vm(TfCall *call, GError **error)
{
    g_autoptr(VmOperation) operation = operation_new(call);

    tf_set_bool(call->state, "reboot_required", false);
    return learn_release(operation, error) && vm_create(operation, error) &&
           address_outputs_wait(operation->vm, error);
}

static bool report_withheld_restart(TfCall *call, const ServerVm *vm)
{
    static const char summary[] = "The VM needs a restart";
    g_autofree char *detail =
        g_strdup_printf("Some changes take effect only when VM %" G_GINT64_FORMAT
                        " is next started. With automatic_reboot = true, apply restarts it.",
                        vm->id);

    if (g_strcmp0(tf_get_string(call->state, "automatic_reboot_severity"), "warning") == 0) {
        tf_warning(call, "automatic_reboot", summary, "%s", detail);
        return true;
    }
    tf_keep_state(call);
    return tf_error(call, "automatic_reboot", summary, "%s", detail);
}

static bool update_vm(TfCall *call, GError **error)
{
    g_autoptr(VmOperation) operation = operation_new(call);
    const bool asked_to_wait = tf_is_unknown(call->state, "ssh_host");
    const bool asked_to_restart = tf_is_unknown(call->state, "reboot_required");

    if (!learn_release(operation, error) || !vm_update(operation, error))
        return false;
    if (asked_to_restart && !operation->started && server_vm_is_running(operation->vm) &&
        !operation_restart(operation, error))
        return false;
    if (operation->restart_pending || operation->started || asked_to_restart)
        tf_set_bool(call->state, "reboot_required", operation->restart_pending);

    if (!operation->restart_pending)
        return (!asked_to_wait && !operation->started) ||
               address_outputs_wait(operation->vm, error);
    return (!asked_to_wait || address_outputs_refresh(operation->vm, error)) &&
           report_withheld_restart(call, operation->vm);
}

static bool read_vm(TfCall *call, GError **error)
{
    g_autoptr(VmOperation) operation = operation_new(call);

    if (!vm_refresh(operation, error))
        return false;
    if (!operation->vm)
        return true;

    g_autoptr(StringMap) pending = server_vm_is_running(operation->vm)
                                       ? server_vm_read_pending(operation->vm, error)
                                       : string_map_new();

    if (!pending)
        return false;
    tf_set_bool(call->state, "reboot_required", g_tree_nnodes(pending) > 0);
    return address_outputs_refresh(operation->vm, error);
}

static bool import_vm(TfCall *call, GError **error)
{
    tf_set_string(call->state, "id", call->import_id);
    if (!strstr(call->import_id, "/qemu/") || !vm_state_get_id(call->state)) {
        return tf_error(call, NULL, "Invalid import id", "\"%s\" is not NODE/qemu/VMID.",
                        call->import_id);
    }
    mapping_set_defaults(call->resource->attributes, call->state);
    return true;
}

const TfResource *telmate_vm_resource(void)
{
    static TfResource resource = {
        .name = "proxmox_vm_qemu",
        .doc =
            "A QEMU VM, in the schema of Telmate/proxmox 3. If its agent is enabled, creating it "
            "waits for the first NIC's address.\n\n"
            "An update sends only what changed, so settings that were made elsewhere stay. A "
            "running VM is restarted only if Proxmox leaves a change pending, if cloud-init's "
            "settings other than `sshkeys` change, if a drive is exchanged, or if an EFI disk "
            "moves. The guest gets 180 s to shut down, or 60 s if it has no agent, and is then "
            "forced off. With `automatic_reboot = false` the changes stay pending, and one that "
            "needs the VM off is an error.\n\n"
            "| event | result |\n"
            "|---|---|\n"
            "| A plan detaches a disk, or replaces or takes over a VM. | A warning names the "
            "disks. A detached disk stays as `unusedN` until the VM is destroyed. |\n"
            "| A disk gets a smaller `size`. | This is refused, where Telmate would make a new, "
            "empty disk. |\n"
            "| A dynamic `efidisk` or `tpm_state` is known only during apply. | The VM is "
            "replaced. |\n"
            "| A step fails after the VM was made. | The VM is in the state, tainted. |\n"
            "| You press Ctrl-C during a clone. | The task is stopped. If it had finished, the VM"
            " is in the state. |\n"
            "| Another task holds a lock. | The step is tried again until the time limit, or for "
            "a minute if a backup has locked the VM. |\n"
            "| The VM was deleted, and another has its id. | This is an error, and the other VM "
            "is not touched. Run `state rm`. |\n"
            "| The node is down, or privileges hide the VM. | This is an error. The VM does not "
            "count as deleted. |",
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
    };

    resource.attributes = telmate_vm_attributes();
    return &resource;
}
