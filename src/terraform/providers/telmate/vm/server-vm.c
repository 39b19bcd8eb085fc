/* Finding and reading a VM. */
#include "terraform/providers/telmate/vm/server-vm.h"

#include "hypervisors/proxmox/api/property.h"

#include <string.h>

ServerVm *server_vm_new(ApiContext *context, int64_t id, const char *node)
{
    ServerVm *vm = g_new0(ServerVm, 1);

    *vm = (ServerVm){ context, id, g_strdup(node), .options = string_map_new() };
    return vm;
}

void server_vm_free(ServerVm *vm)
{
    g_free(vm->node);
    g_tree_unref(vm->options);
    g_free(vm);
}

static char *vm_path(const ServerVm *vm, const char *suffix)
{
    g_autofree char *path = proxmox_path("nodes", vm->node, "qemu", number_text(vm->id).text, NULL);

    return g_strjoin("/", path, suffix, NULL);
}

json_object *server_vm_list_all(ApiContext *context, GError **error)
{
    return api_get_array(context, "/cluster/resources", PARAMETERS("type", "vm"), error);
}

bool server_vm_id_is_free(ApiContext *context, int64_t id, bool *is_free, GError **error)
{
    const NumberText number = number_text(id);
    const ProxmoxRequest request = { .path = "/cluster/nextid",
                                     .parameters = PARAMETERS("vmid", number.text) };
    g_autoptr(GError) failure = NULL;

    *is_free = api_send(context, &request, NULL, &failure);
    if (*is_free || g_error_matches(failure, API_ERROR, API_ERROR_EXISTS))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool explain_absence(ServerVm *vm, GError **error)
{
    bool is_free;

    if (!server_vm_id_is_free(vm->context, vm->id, &is_free, error))
        return false;
    if (is_free)
        return api_fail(error, API_ERROR_MISSING, "There is no VM %" G_GINT64_FORMAT ".", vm->id);
    return api_fail(error, API_ERROR_DENIED,
                    "VM %" G_GINT64_FORMAT " exists, but is hidden from this user or token, which "
                    "needs the privilege VM.Audit on it.",
                    vm->id);
}

bool server_vm_find(ServerVm *vm, GError **error)
{
    g_autoptr(json_object) guests = server_vm_list_all(vm->context, error);

    if (!guests)
        return false;

    for (size_t i = 0; i < json_object_array_length(guests); i++) {
        json_object *entry = json_object_array_get_idx(guests, i);
        const char *node = json_member_string(entry, "node");

        if (json_member_int(entry, "vmid", 0) != vm->id || !node)
            continue;
        if (g_strcmp0(json_member_string(entry, "type"), "qemu") != 0) {
            return api_fail(error, API_ERROR_MISSING,
                            "%" G_GINT64_FORMAT " is a container, not a VM.", vm->id);
        }
        g_free(vm->node);
        vm->node = g_strdup(node);
        string_map_set(vm->options, OPTION_POOL, json_member_string(entry, "pool"));
        return true;
    }
    return explain_absence(vm, error);
}

bool server_vm_read_config(ServerVm *vm, GError **error)
{
    g_autofree char *path = vm_path(vm, "config");
    g_autoptr(json_object) config = api_get_object(vm->context, path, NULL, error);

    if (!config)
        return false;

    StringMap *options = string_map_new();

    FOR_EACH_NODE(node, vm->options)
    {
        const char *name = g_tree_node_key(node);

        if (name[0] == '@')
            string_map_set(options, name, g_tree_node_value(node));
    }
    json_object_object_foreach(config, name, value)
    {
        if (name[0] != '@')
            string_map_set(options, name, json_object_get_string(value));
    }
    g_tree_unref(vm->options);
    vm->options = options;
    return true;
}

bool server_vm_read_status(ServerVm *vm, GError **error)
{
    g_autofree char *path = vm_path(vm, "status/current");
    g_autoptr(json_object) status = api_get_object(vm->context, path, NULL, error);

    if (!status)
        return false;

    const bool running = g_strcmp0(json_member_string(status, "status"), "running") == 0;

    string_map_set(vm->options, OPTION_RUNNING, running ? "1" : "0");
    vm->ha_managed = json_member_int(json_member(status, "ha", json_type_object), "managed", 0);
    return true;
}

bool server_vm_read_ha(ServerVm *vm, GError **error)
{
    string_map_set(vm->options, OPTION_HA, NULL);
    if (!vm->ha_managed)
        return true;

    g_autofree char *path = g_strdup_printf("/cluster/ha/resources/vm:%" G_GINT64_FORMAT, vm->id);
    g_autoptr(json_object) resource = api_get_object(vm->context, path, NULL, error);

    if (!resource)
        return false;

    const char *group = json_member_string(resource, "group");
    g_autofree char *text =
        g_strconcat("state=", json_member_string(resource, "state") ?: "started",
                    group ? ",group=" : NULL, group, NULL);

    string_map_set(vm->options, OPTION_HA, text);
    return true;
}

/* A node gives the same error for a VM that has just migrated as for one that is gone. So after
 * that error the cluster's list is read again, and only that can say that the VM is gone. */
bool server_vm_read(ServerVm *vm, GError **error)
{
    enum {
        ATTEMPTS = 10
    };

    for (unsigned attempts = 0; server_vm_find(vm, error);) {
        g_autoptr(GError) failure = NULL;

        if (server_vm_read_config(vm, &failure) && server_vm_read_status(vm, &failure))
            return true;

        const bool moved = g_error_matches(failure, API_ERROR, API_ERROR_MISSING);

        if (!moved || attempts == ATTEMPTS) {
            return api_fail(error, moved ? API_ERROR_FAILED : failure->code,
                            "Cannot read VM %" G_GINT64_FORMAT " on %s. %s", vm->id, vm->node,
                            failure->message);
        }
        if (!api_pause(vm->context, &attempts, error))
            return false;
    }
    return false;
}

StringMap *server_vm_read_pending(ServerVm *vm, GError **error)
{
    g_autofree char *path = vm_path(vm, "pending");
    g_autoptr(json_object) entries = api_get_array(vm->context, path, NULL, error);

    if (!entries)
        return NULL;

    StringMap *pending = string_map_new();

    for (size_t i = 0; i < json_object_array_length(entries); i++) {
        json_object *entry = json_object_array_get_idx(entries, i);
        const char *name = json_member_string(entry, "key");

        if (name && (json_object_object_get_ex(entry, "pending", NULL) ||
                     json_member_int(entry, "delete", 0)))
            string_map_set(pending, name, "");
    }
    return pending;
}

bool server_vm_is_running(const ServerVm *vm)
{
    return proxmox_boolean(string_map_get(vm->options, OPTION_RUNNING), false);
}

bool server_vm_is_template(const ServerVm *vm)
{
    return proxmox_boolean(string_map_get(vm->options, "template"), false);
}

bool server_vm_has_agent(const ServerVm *vm)
{
    return proxmox_agent_is_enabled(string_map_get(vm->options, "agent"));
}

bool server_vm_run_once(ServerVm *vm, const char *method, const char *suffix,
                        const char *const *parameters, TaskKind kind, GError **error)
{
    g_autofree char *path = vm_path(vm, suffix);

    return api_run_task(vm->context, &(ProxmoxRequest){ method, path, .parameters = parameters },
                        kind, error);
}

bool server_vm_run(ServerVm *vm, const char *method, const char *suffix,
                   const char *const *parameters, TaskKind kind, GError **error)
{
    g_autoptr(GError) failure = NULL;
    unsigned attempts = 0;

    do {
        if (server_vm_run_once(vm, method, suffix, parameters, kind, &failure))
            return true;
    } while (api_should_retry(vm->context, &attempts, &failure));

    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
