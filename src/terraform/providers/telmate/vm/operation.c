/* Holds what the steps of one operation on a VM share, and starts and stops the VM for them. */
#include "terraform/providers/telmate/vm/operation.h"

enum {
    AGENT_SHUTDOWN_SECONDS = 180,
    /* Without an agent only the power button asks a guest to shut down, and many ignore it. */
    POWER_BUTTON_SECONDS = 60,
    FORCED_STOP_SECONDS = 60,
};

VmOperation *operation_new(TfCall *call)
{
    VmOperation *operation = g_new0(VmOperation, 1);

    operation->context = api_context_for_call(call);
    operation->policy_source = tf_value_copy(call->state);
    operation->policy = vm_policy_read(operation->policy_source, NULL);
    return operation;
}

void operation_free(VmOperation *operation)
{
    g_clear_pointer(&operation->vm, server_vm_free);
    tf_value_free(operation->policy_source);
    g_free(operation);
}

bool operation_set_error_path(VmOperation *operation, const ConfigPatch *changes,
                              const GError *error)
{
    const char *path =
        error ? patch_find_error_path(changes, operation->context.refused_parameter, error->message)
              : NULL;

    return path &&
           tf_set_error_path(operation->context.call, tf_path(operation->context.call, "%s", path));
}

bool operation_start(VmOperation *operation, GError **error)
{
    operation->started = true;
    return server_vm_start(operation->vm, error);
}

bool operation_shut_down(VmOperation *operation, GError **error)
{
    if (!server_vm_is_running(operation->vm))
        return true;

    const int grace =
        server_vm_has_agent(operation->vm) ? AGENT_SHUTDOWN_SECONDS : POWER_BUTTON_SECONDS;
    const TimeLimit outer = operation->context.limit;

    /* A slow guest must not use up the time limit of the whole operation, which starts anew. */
    api_set_time_limit(&operation->context, (TimeLimit){ .seconds = grace + FORCED_STOP_SECONDS });
    const bool stopped = server_vm_stop(operation->vm, grace, error);
    api_set_time_limit(&operation->context, outer);
    return stopped;
}

bool operation_power_off(VmOperation *operation, GError **error)
{
    return !server_vm_is_running(operation->vm) || server_vm_stop(operation->vm, 0, error);
}

bool operation_restart(VmOperation *operation, GError **error)
{
    return operation_shut_down(operation, error) && operation_start(operation, error);
}
