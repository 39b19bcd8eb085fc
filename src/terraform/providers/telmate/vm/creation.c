/* Creates or clones a VM under an id that other clients may be trying to take too.
 *
 * Proxmox reserves no ids, and a clone takes its id only inside its task. So the VM is ours if our
 * task succeeded. If the end of the task was not seen, a mark decides: until it is configured, a
 * new VM has a description with a random UUID in it. */
#include "terraform/providers/telmate/vm/creation.h"

#include "terraform/providers/telmate/vm/id-allocation.h"
#include "terraform/providers/telmate/vm/patch-parameters.h"
#include <string.h>

#define MARK_PREFIX "Being created by guestip, attempt "

enum {
    POLLS_FOR_TASK_TO_START = 20, /* about 4 s */
};

static bool has_mark(const ServerVm *vm, const char *mark)
{
    return g_str_has_prefix(string_map_get(vm->options, "description") ?: "", mark);
}

bool vm_state_is_unconfirmed(const TfValue *state)
{
    return g_str_has_prefix(tf_get_string(state, "description") ?: "", MARK_PREFIX);
}

bool vm_state_names_foreign_vm(const TfValue *state, const ServerVm *vm)
{
    g_autofree char *mark = g_strdup(tf_get_string(state, "description"));

    return vm_state_is_unconfirmed(state) && !has_mark(vm, g_strstrip(mark));
}

static bool create_from_nothing(VmOperation *operation, const ConfigPatch *wanted, const char *mark,
                                GError **error)
{
    g_autoptr(ConfigPatch) changes = patch_diff(NULL, wanted);
    g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = proxmox_path("nodes", operation->vm->node, "qemu", NULL);
    const char *pool = patch_text(patch_option(wanted, OPTION_POOL), WHOLE);
    bool allocates;

    g_tree_remove(changes->options, "description");
    /* The boot order is set afterwards, once every device that it may name exists. */
    g_tree_remove(changes->options, "boot");
    patch_to_parameters(wanted, changes, NULL, true, parameters, &allocates);

    const NumberText id = number_text(operation->vm->id);
    const char *const more[] = { "vmid", id.text, "description", mark, "pool", pool, NULL };

    for (size_t i = 0; i < G_N_ELEMENTS(more); i++)
        g_ptr_array_add(parameters, g_strdup(more[i]));

    const ProxmoxRequest request = { "POST", path,
                                     .parameters = (const char *const *)parameters->pdata };

    return api_run_task(&operation->context, &request, TASK_STOPPABLE, error);
}

static bool clone_to(VmOperation *operation, const ConfigPatch *wanted, ServerVm *source,
                     const char *node, const char *mark, GError **error)
{
    const CloneSource *settings = &operation->policy.source;
    const NumberText id = number_text(operation->vm->id);
    const bool stays = g_str_equal(node, source->node);

    g_free(operation->vm->node);
    operation->vm->node = g_strdup(node);
    return server_vm_run_once(source, "POST", "clone",
                              PARAMETERS("newid", id.text, "description", mark, "full",
                                         settings->full ? "1" : "0", "name",
                                         patch_text(patch_option(wanted, "name"), WHOLE), "pool",
                                         patch_text(patch_option(wanted, OPTION_POOL), WHOLE),
                                         "target", stays ? NULL : node),
                              TASK_STOPPABLE, error);
}

/* Proxmox clones to another node only within shared storage. Other clones migrate afterwards. */
static bool create_by_cloning(VmOperation *operation, const ConfigPatch *wanted, ServerVm *source,
                              const char *mark, GError **error)
{
    if (clone_to(operation, wanted, source, operation->policy.node, mark, error))
        return true;
    if (!strstr((*error)->message, "local storage") && !strstr((*error)->message, "non-shared"))
        return false;
    if (!operation->policy.source.full || g_str_equal(source->node, operation->policy.node))
        return false;
    g_clear_error(error);
    return clone_to(operation, wanted, source, source->node, mark, error);
}

typedef enum {
    OWNER_NOBODY,
    OWNER_US,
    OWNER_ANOTHER,
    OWNER_UNKNOWN,
} Owner;

static Owner find_owner(VmOperation *operation, const char *mark)
{
    unsigned attempts = 0;

    do {
        g_autoptr(GError) failure = NULL;

        if (server_vm_read(operation->vm, &failure) &&
            !string_map_get(operation->vm->options, "lock"))
            return has_mark(operation->vm, mark) ? OWNER_US : OWNER_ANOTHER;
        /* While the task may still be starting, the VM can be missing. It can also seem hidden, if
         * it appears between two of our requests. */
        if (attempts < POLLS_FOR_TASK_TO_START)
            continue;
        if (g_error_matches(failure, API_ERROR, API_ERROR_MISSING))
            return OWNER_NOBODY;
        if (g_error_matches(failure, API_ERROR, API_ERROR_DENIED))
            break;
    } while (api_pause(&operation->context, &attempts, NULL));
    return OWNER_UNKNOWN;
}

static void record(VmOperation *operation)
{
    vm_state_set_identity(operation->context.call->state, operation->vm);
    tf_keep_state(operation->context.call);
}

/* Finds out from the VM's mark whether a request whose outcome was lost has succeeded. If even that
 * fails, the id and the mark enter the state, so that a later run can tell. */
static bool resolve_unknown_outcome(VmOperation *operation, const char *mark, GError **error)
{
    switch (find_owner(operation, mark)) {
    case OWNER_US:
        g_clear_error(error);
        return true;
    case OWNER_ANOTHER:
        (*error)->code = API_ERROR_EXISTS;
        return false;
    case OWNER_NOBODY:
        (*error)->code = API_ERROR_FAILED;
        return false;
    default:
        record(operation);
        tf_set_string(operation->context.call->state, "description", mark);
        g_prefix_error(error,
                       "Cannot tell whether VM %" G_GINT64_FORMAT " was made. It is in the state, "
                       "and the next run replaces it if it is ours. ",
                       operation->vm->id);
        return false;
    }
}

static bool attempt(VmOperation *operation, const ConfigPatch *wanted, ServerVm *source,
                    GError **error)
{
    g_autofree char *uuid = g_uuid_string_random();
    g_autofree char *mark = g_strconcat(MARK_PREFIX, uuid, NULL);

    if (source ? create_by_cloning(operation, wanted, source, mark, error)
               : create_from_nothing(operation, wanted, mark, error))
        return true;
    return g_error_matches(*error, API_ERROR, API_ERROR_OUTCOME_UNKNOWN) &&
           resolve_unknown_outcome(operation, mark, error);
}

static bool take_id(VmOperation *operation, GError **error)
{
    const int64_t id = operation->policy.id ?: vm_id_allocate(&operation->context, error);

    if (!id)
        return false;
    cluster_reserve_id(operation->context.cluster, id);
    g_clear_pointer(&operation->vm, server_vm_free);
    operation->vm = server_vm_new(&operation->context, id, operation->policy.node);
    return true;
}

static void set_creation_error_path(VmOperation *operation, const ConfigPatch *wanted, bool cloning,
                                    const GError *error)
{
    const VmPolicy *policy = &operation->policy;
    TfCall *call = operation->context.call;

    if (g_error_matches(error, API_ERROR, API_ERROR_EXISTS))
        tf_set_error_path(call, "vmid");
    else if (strstr(error->message, "hostname lookup") || strstr(error->message, "cluster node"))
        tf_set_error_path(call, policy->node_path);
    else if (cloning &&
             !patch_find_error_path(wanted, operation->context.refused_parameter, error->message))
        tf_set_error_path(call, policy->source.path);
    else
        operation_set_error_path(operation, wanted, error);
}

bool vm_create_or_clone(VmOperation *operation, const ConfigPatch *wanted, ServerVm *source,
                        GError **error)
{
    g_autoptr(GError) failure = NULL;
    unsigned attempts = 0;

    if (!take_id(operation, error))
        return false;

    while (!attempt(operation, wanted, source, &failure)) {
        if (g_error_matches(failure, API_ERROR, API_ERROR_EXISTS) && !operation->policy.id) {
            g_clear_error(&failure);
            if (!take_id(operation, error))
                return false;
        } else if (!api_should_retry(&operation->context, &attempts, &failure)) {
            set_creation_error_path(operation, wanted, source != NULL, failure);
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
    record(operation);
    return true;
}
