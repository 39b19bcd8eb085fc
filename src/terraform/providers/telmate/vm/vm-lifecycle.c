/* Creates, reads, updates and deletes the VM of a proxmox_vm_qemu. */
#include "terraform/providers/telmate/vm/vm-lifecycle.h"

#include "terraform/providers/telmate/vm/apply.h"
#include "terraform/providers/telmate/vm/clone-source.h"
#include "terraform/providers/telmate/vm/creation.h"
#include "terraform/providers/telmate/vm/drives.h"
#include "terraform/providers/telmate/vm/vm-attributes.h"

static bool move_to_node(VmOperation *operation, GError **error)
{
    if (!operation->policy.node || g_str_equal(operation->vm->node, operation->policy.node))
        return true;
    if (!server_vm_migrate(operation->vm, operation->policy.node, error))
        return tf_set_error_path(operation->context.call, operation->policy.node_path);
    vm_state_set_identity(operation->context.call->state, operation->vm);
    return true;
}

static void note_uuid(VmOperation *operation)
{
    g_autofree char *uuid = option_get(operation->vm->options, "smbios1", "uuid");

    tf_set_string(operation->context.call->state, "smbios_uuid", uuid);
}

/* Proxmox gives the id of a deleted VM to the next new one, and the SMBIOS UUID tells the two
 * apart. But the user may also have changed the UUID, so on a mismatch the VM is neither touched
 * nor forgotten. */
static bool require_same_vm(const TfValue *state, const ServerVm *vm, GError **error)
{
    const char *known = tf_get_nonempty(state, "smbios_uuid");
    g_autofree char *uuid = option_get(vm->options, "smbios1", "uuid");

    if (!known || !uuid || g_ascii_strcasecmp(known, uuid) == 0)
        return true;
    return api_fail(error, API_ERROR_FAILED,
                    "VM %" G_GINT64_FORMAT " is not the one in the state, and is left alone: its "
                    "SMBIOS UUID is %s, not %s. Forget the old one with \"state rm\". If this is "
                    "the same VM, then import it.",
                    vm->id, uuid, known);
}

static bool store(VmOperation *operation, GError **error)
{
    TfCall *call = operation->context.call;

    if (!server_vm_read_ha(operation->vm, error))
        return false;

    vm_state_set_identity(call->state, operation->vm);
    note_uuid(operation);
    vm_attributes_read(call, operation->vm->options);
    return true;
}

/* With force_create, sets operation->vm if a VM has the id already, and stops that VM. */
static bool take_over(VmOperation *operation, GError **error)
{
    g_autoptr(ServerVm) vm = server_vm_new(&operation->context, operation->policy.id, NULL);
    g_autoptr(GError) failure = NULL;

    if (!operation->policy.takes_over || !operation->policy.id)
        return true;
    if (!server_vm_read(vm, &failure)) {
        if (g_error_matches(failure, API_ERROR, API_ERROR_MISSING))
            return true;
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    operation->vm = g_steal_pointer(&vm);
    return server_vm_read_ha(operation->vm, error) && operation_power_off(operation, error);
}

static bool create_on_server(VmOperation *operation, GError **error)
{
    TfCall *call = operation->context.call;
    g_autoptr(ServerVm) source = NULL;
    const CloneSource *settings = &operation->policy.source;

    if (settings->id || settings->name) {
        source = clone_source_find(&operation->context, &operation->policy, error);
        if (!source)
            return tf_set_error_path(call, settings->path);
    }

    g_autoptr(ConfigPatch) wanted = vm_attributes_to_patch(call, call->state);

    if (tf_failed(call) || (source && !drives_check(call, wanted, source->options)))
        return false;
    return vm_create_or_clone(operation, wanted, source, error) &&
           server_vm_read(operation->vm, error);
}

static bool create(VmOperation *operation, GError **error)
{
    TfCall *call = operation->context.call;

    operation->is_new = true;
    api_set_time_limit(&operation->context, operation->policy.create);
    if (!take_over(operation, error) || (!operation->vm && !create_on_server(operation, error)))
        return false;
    note_uuid(operation);
    if (!move_to_node(operation, error))
        return false;

    g_autoptr(ConfigPatch) wanted = vm_attributes_to_patch(call, call->state);
    g_autoptr(ConfigPatch) changes = patch_diff(NULL, wanted);

    patch_add_removals(changes, wanted, operation->vm->options);
    if (!vm_apply_changes(operation, wanted, changes, error) ||
        !server_vm_read_config(operation->vm, error) || !store(operation, error))
        return false;
    /* A VM that is taken over enters the state only now. If it were there after a failure, the
     * next run would destroy it. */
    tf_keep_state(call);
    return true;
}

static bool update(VmOperation *operation, GError **error)
{
    TfCall *call = operation->context.call;

    api_set_time_limit(&operation->context, operation->policy.update);
    operation->vm = server_vm_new(&operation->context, vm_state_get_id(call->prior), NULL);
    if (!server_vm_read(operation->vm, error) ||
        !require_same_vm(call->prior, operation->vm, error))
        return false;
    if (!server_vm_read_ha(operation->vm, error))
        return false;
    operation->policy = vm_policy_read(operation->policy_source, operation->vm->node);

    g_autoptr(ConfigPatch) before = vm_attributes_to_patch(call, call->prior);
    g_autoptr(ConfigPatch) wanted = vm_attributes_to_patch(call, call->state);
    g_autoptr(ConfigPatch) changes = patch_diff(before, wanted);

    /* A failure leaves the prior state, from which the next refresh reads what was done. */
    return !tf_failed(call) && move_to_node(operation, error) &&
           vm_apply_changes(operation, wanted, changes, error) &&
           server_vm_read_config(operation->vm, error) && store(operation, error);
}

static bool within_parallel_limit(bool (*work)(VmOperation *, GError **), VmOperation *operation,
                                  GError **error)
{
    cluster_begin_change(operation->context.cluster);
    const bool succeeded = work(operation, error);
    cluster_end_change(operation->context.cluster);
    return succeeded;
}

bool vm_create(VmOperation *operation, GError **error)
{
    return within_parallel_limit(create, operation, error);
}

bool vm_update(VmOperation *operation, GError **error)
{
    return within_parallel_limit(update, operation, error);
}

/* Leaves life->guest NULL if the state's VM does not exist. */
static bool find_own(VmOperation *operation, GError **error)
{
    const TfValue *state = operation->context.call->state;
    g_autoptr(ServerVm) vm = server_vm_new(&operation->context, vm_state_get_id(state), NULL);
    g_autoptr(GError) failure = NULL;
    unsigned attempts = 0;

    if (!vm->id) {
        return api_fail(error, API_ERROR_FAILED, "The state's id \"%s\" names no VM.",
                        tf_get_string(state, "id") ?: "");
    }
    while (server_vm_read(vm, &failure)) {
        /* A VM that is still locked by its creation does not show its mark yet. */
        if (!vm_state_is_unconfirmed(state) || !string_map_get(vm->options, "lock")) {
            if (vm_state_names_foreign_vm(state, vm))
                return true;
            operation->vm = g_steal_pointer(&vm);
            return require_same_vm(state, operation->vm, error);
        }
        if (!api_pause(&operation->context, &attempts, error))
            return false;
    }
    if (g_error_matches(failure, API_ERROR, API_ERROR_MISSING))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool vm_refresh(VmOperation *operation, GError **error)
{
    api_set_time_limit(&operation->context, operation->policy.read);
    if (!find_own(operation, error))
        return false;
    if (operation->vm)
        return store(operation, error);
    tf_gone(operation->context.call);
    return true;
}

static bool delete (VmOperation *operation, GError **error)
{
    api_set_time_limit(&operation->context, operation->policy.delete);
    if (!find_own(operation, error))
        return false;
    if (!operation->vm)
        return true;
    /* Proxmox would refuse too, but only after the VM had been stopped. */
    if (g_strcmp0(string_map_get(operation->vm->options, "protection"), "1") == 0) {
        return api_fail(error, API_ERROR_FAILED,
                        "VM %" G_GINT64_FORMAT " is protected. Apply protection = false first.",
                        operation->vm->id);
    }

    return operation_power_off(operation, error) &&
           server_vm_run(operation->vm, "DELETE", NULL,
                         PARAMETERS("purge", "1", "destroy-unreferenced-disks", "0"),
                         TASK_MUST_FINISH, error);
}

bool vm_delete(TfCall *call, GError **error)
{
    g_autoptr(VmOperation) operation = operation_new(call);

    return within_parallel_limit(delete, operation, error);
}

/* With force_create the VM may have existed before this run, so a roll-back leaves it. */
bool vm_roll_back(TfCall *call, GError **error)
{
    g_autoptr(VmOperation) operation = operation_new(call);

    return (operation->policy.takes_over && operation->policy.id) || delete (operation, error);
}
