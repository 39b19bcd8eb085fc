/* Changes a VM that exists, in the order that Proxmox needs: drives, options, pool, power and
 * HA. */
#include "terraform/providers/telmate/vm/apply.h"

#include "hypervisors/proxmox/api/property.h"
#include "terraform/providers/telmate/vm/drives.h"
#include "terraform/providers/telmate/vm/patch-parameters.h"

#include <string.h>

typedef struct {
    VmOperation *operation;
    ServerVm *vm;
    const ConfigPatch *wanted;
    const ConfigPatch *changes;
    bool cloud_init_changed; /* the guest sees such a change only at its next start */
} Update;

static bool stop_for(Update *update, const char *purpose, GError **error)
{
    if (!server_vm_is_running(update->vm))
        return true;
    if (update->operation->policy.may_restart)
        return operation_shut_down(update->operation, error);
    return tf_error(
        update->operation->context.call, "automatic_reboot", "The VM must be restarted",
        "Proxmox cannot %s while the VM runs, and automatic_reboot forbids stopping it.", purpose);
}

/* This error means that the running VM refused a change. It stays pending, and a restart makes
 * it. */
static bool is_hotplug_failure(const GError *error)
{
    return strstr(error->message, "hotplug problem") != NULL;
}

/* A request that fails may have made some of its changes, so the options are read again before each
 * new attempt. */
static bool write_options(Update *update, const ConfigPatch *changes, GError **error)
{
    ServerVm *vm = update->vm;
    unsigned attempts = 0;

    while (true) {
        g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GError) failure = NULL;
        bool allocates;

        patch_to_parameters(update->wanted, changes, vm->options, update->operation->is_new,
                            parameters, &allocates);
        if (parameters->len == 0)
            return true;
        g_ptr_array_add(parameters, NULL);

        if (server_vm_run_once(vm, allocates ? "POST" : "PUT", "config",
                               (const char *const *)parameters->pdata, TASK_MUST_FINISH,
                               &failure) ||
            is_hotplug_failure(failure))
            return server_vm_read_config(vm, error);
        if (!api_should_retry(vm->context, &attempts, &failure)) {
            operation_set_error_path(update->operation, changes, failure);
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (!server_vm_read_config(vm, error))
            return false;
    }
}

static bool any_pending(Update *update, const ConfigPatch *changes, bool *found, GError **error)
{
    *found = false;
    if (!server_vm_is_running(update->vm) || patch_is_empty(changes))
        return true;

    g_autoptr(StringMap) pending = server_vm_read_pending(update->vm, error);

    FOR_EACH_NODE(node, pending)
    *found |= patch_option(changes, g_tree_node_key(node)) != NULL;
    return pending != NULL;
}

static ConfigPatch *find_drives_to_detach(const Update *update)
{
    const StringMap *options = update->vm->options;
    const char *cloud_init = drive_find_cloud_init(options);
    ConfigPatch *removals = patch_new();

    FOR_EACH_NODE(node, update->changes->options)
    {
        const PatchOption *change = g_tree_node_value(node);

        if (!option_is_drive(change->name))
            continue;
        if (drive_must_be_detached(change, options))
            patch_add_option(removals, change->name, change->path)->removed = true;
        if (cloud_init && !g_str_equal(cloud_init, change->name) &&
            g_strcmp0(patch_text(change, DRIVE_KIND), KIND_CLOUD_INIT) == 0)
            patch_add_option(removals, cloud_init, change->path)->removed = true;
    }
    return removals;
}

static bool clear_slots(Update *update, GError **error)
{
    g_autoptr(ConfigPatch) removals = find_drives_to_detach(update);

    if (patch_is_empty(removals))
        return true;
    return stop_for(update, "exchange a drive", error) && write_options(update, removals, error);
}

/* This comes before the disks' properties are changed. Such a change can stay pending, and would
 * bring the old size back when it is made. */
static bool move_and_grow_disks(Update *update, GError **error)
{
    FOR_EACH_NODE(node, update->changes->options)
    {
        const PatchOption *change = g_tree_node_value(node);

        if (!option_is_slot(change->name) && drive_will_move(change, update->vm->options) &&
            !stop_for(update, "move an EFI disk or a TPM's state", error))
            return false;
        if (!drive_move(update->vm, change, error) || !drive_grow(update->vm, change, error))
            return false;
    }
    return true;
}

static bool grow_new_disks(Update *update, GError **error)
{
    FOR_EACH_NODE(node, update->changes->options)
    {
        if (!drive_grow(update->vm, g_tree_node_value(node), error))
            return false;
    }
    return true;
}

/* Tells whether the changes alter cloud-init's settings. A change to the SSH keys alone does not
 * count, so that it restarts no VM. */
static bool changes_cloud_init(const Update *update)
{
    const StringMap *options = update->vm->options;
    g_autoptr(ConfigPatch) relevant = patch_diff(NULL, update->changes);
    g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(g_free);
    bool allocates;

    FOR_EACH_NODE(node, update->changes->options)
    {
        const PatchOption *change = g_tree_node_value(node);

        if (!option_is_cloud_init(change->name) || g_str_equal(change->name, "sshkeys"))
            g_tree_remove(relevant->options, change->name);
        else if (change->removed)
            patch_add_option(relevant, change->name, NULL)->removed = true;
    }
    patch_to_parameters(update->wanted, relevant, options, false, parameters, &allocates);
    return parameters->len > 0 && drive_find_cloud_init(options);
}

static bool stop_if_needed(Update *update, GError **error)
{
    bool pending;

    if (!any_pending(update, update->changes, &pending, error))
        return false;
    if (!server_vm_is_running(update->vm) || (!pending && !update->cloud_init_changed))
        return true;
    if (update->operation->policy.may_restart)
        return operation_shut_down(update->operation, error);
    update->operation->restart_pending = true;
    return true;
}

static bool set_pool(Update *update, GError **error)
{
    const PatchOption *pool = patch_option(update->changes, OPTION_POOL);

    return !pool || server_vm_set_pool(update->vm, patch_text(pool, WHOLE), error) ||
           tf_set_error_path(update->operation->context.call, pool->path);
}

static bool set_ha(Update *update, GError **error)
{
    const PatchOption *change = patch_option(update->changes, OPTION_HA);
    const PatchOption *ha = patch_option(update->wanted, OPTION_HA);

    return !change ||
           server_vm_set_ha(update->vm, patch_text(ha, "state"), patch_text(ha, "group"), error) ||
           tf_set_error_path(update->operation->context.call, change->path);
}

static bool wants(const ConfigPatch *patch, const char *option, bool fallback)
{
    return proxmox_boolean(patch_text(patch_option(patch, option), WHOLE), fallback);
}

static bool change_settings(Update *update, GError **error)
{
    if (!clear_slots(update, error) || !move_and_grow_disks(update, error))
        return false;
    update->cloud_init_changed = changes_cloud_init(update);
    return write_options(update, update->changes, error) && set_pool(update, error) &&
           stop_if_needed(update, error) && grow_new_disks(update, error);
}

bool vm_apply_changes(VmOperation *operation, const ConfigPatch *wanted, const ConfigPatch *changes,
                      GError **error)
{
    Update update = { operation, operation->vm, wanted, .changes = changes };
    const bool was_running = server_vm_is_running(operation->vm);
    const bool is_template = server_vm_is_template(operation->vm);
    const bool to_run =
        !is_template && wants(wanted, OPTION_RUNNING, was_running || operation->is_new);

    if (!drives_check(operation->context.call, changes, operation->vm->options))
        return false;
    if (!to_run && !operation_shut_down(operation, error))
        return false;

    if (!change_settings(&update, error)) {
        /* A change that failed is no reason to leave a service down. */
        if (was_running && to_run && !server_vm_is_running(operation->vm)) {
            operation->context = api_context_for_cleanup(&operation->context);
            server_vm_start(operation->vm, NULL);
        }
        return false;
    }
    if (to_run && !server_vm_is_running(operation->vm) && !operation_start(operation, error))
        return operation_set_error_path(operation, wanted, *error);
    return set_ha(&update, error);
}
