/* Changes what Proxmox keeps outside a VM's configuration: its power, node, pool and high
 * availability. */
#include "terraform/providers/telmate/vm/server-vm.h"

/* Under high availability a task only files a request, and the manager acts on it later. */
static bool await_power(ServerVm *vm, bool running, GError **error)
{
    unsigned attempts = 0;

    while (server_vm_read_status(vm, error)) {
        if (server_vm_is_running(vm) == running || !vm->ha_managed)
            return true;
        if (!api_pause(vm->context, &attempts, error))
            return false;
    }
    return false;
}

bool server_vm_start(ServerVm *vm, GError **error)
{
    return server_vm_run(vm, "POST", "status/start", NULL, TASK_MUST_FINISH, error) &&
           await_power(vm, true, error);
}

bool server_vm_stop(ServerVm *vm, int64_t grace_seconds, GError **error)
{
    const NumberText grace = number_text(grace_seconds);
    const bool asked =
        grace_seconds > 0 ? server_vm_run(vm, "POST", "status/shutdown",
                                          PARAMETERS("timeout", grace.text, "forceStop", "1"),
                                          TASK_STOPPABLE, error)
                          : server_vm_run(vm, "POST", "status/stop", NULL, TASK_MUST_FINISH, error);

    return asked && await_power(vm, false, error);
}

bool server_vm_migrate(ServerVm *vm, const char *node, GError **error)
{
    const char *online = server_vm_is_running(vm) ? "1" : NULL;
    unsigned attempts = 0;

    if (!server_vm_run(vm, "POST", "migrate",
                       PARAMETERS("target", node, "online", online, "with-local-disks", "1"),
                       TASK_STOPPABLE, error))
        return false;

    while (server_vm_read(vm, error)) {
        if (g_str_equal(vm->node, node) && !string_map_get(vm->options, "lock"))
            return true;
        if (!api_pause(vm->context, &attempts, error))
            return false;
    }
    return false;
}

static bool edit_pool(ServerVm *vm, const char *pool, bool leave, GError **error)
{
    g_autofree char *path = proxmox_path("pools", pool, NULL);
    const NumberText id = number_text(vm->id);
    const char *const *parameters = PARAMETERS("vms", id.text, "delete", leave ? "1" : NULL);

    if (!api_send(vm->context, &(ProxmoxRequest){ "PUT", path, .parameters = parameters }, NULL,
                  error))
        return false;
    string_map_set(vm->options, OPTION_POOL, leave ? NULL : pool);
    return true;
}

bool server_vm_set_pool(ServerVm *vm, const char *pool, GError **error)
{
    g_autofree char *old = g_strdup(string_map_get(vm->options, OPTION_POOL));

    if (g_strcmp0(old, pool) == 0)
        return true;
    if (old && !edit_pool(vm, old, true, error))
        return false;
    if (!pool || edit_pool(vm, pool, false, error))
        return true;
    /* The user's privileges on the VM may come from its pool, so it goes back to the old one. */
    if (old)
        edit_pool(vm, old, false, NULL);
    return false;
}

bool server_vm_set_ha(ServerVm *vm, const char *state, const char *group, GError **error)
{
    g_autofree char *sid = g_strdup_printf("vm:%" G_GINT64_FORMAT, vm->id);
    g_autofree char *path = g_strconcat("/cluster/ha/resources/", sid, NULL);
    g_autofree char *old_group = option_get(vm->options, OPTION_HA, "group");
    const ProxmoxRequest add = { "POST", "/cluster/ha/resources",
                                 .parameters =
                                     PARAMETERS("sid", sid, "state", state, "group", group) };
    const ProxmoxRequest edit = { "PUT", path,
                                  .parameters = PARAMETERS("state", state, "group", group, "delete",
                                                           old_group && !group ? "group" : NULL) };
    const ProxmoxRequest drop = { "DELETE", .path = path };

    if (!state && !vm->ha_managed)
        return true;

    const ProxmoxRequest *request = !state ? &drop : vm->ha_managed ? &edit : &add;

    if (!api_send(vm->context, request, NULL, error))
        return false;
    vm->ha_managed = state != NULL;
    return true;
}
