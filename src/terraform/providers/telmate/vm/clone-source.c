/* Finds the VM that a clone is made from, by its id or its name. */
#include "terraform/providers/telmate/vm/clone-source.h"

/* The best VM of that name so far. One on the clone's node is preferred, then a template, and then
 * the lowest id. */
typedef struct {
    const char *name;
    const char *preferred_node;
    int64_t id;
    int score;
} BestSource;

static void consider(BestSource *best, json_object *entry, const char *node)
{
    const int64_t id = json_member_int(entry, "vmid", 0);
    const int score = 1 + 2 * (g_strcmp0(node, best->preferred_node) == 0) +
                      (json_member_int(entry, "template", 0) != 0);

    if (g_strcmp0(json_member_string(entry, "name"), best->name) != 0)
        return;
    if (score > best->score || (score == best->score && id < best->id)) {
        best->id = id;
        best->score = score;
    }
}

/* Names in the cluster's list can be 10 s old. It may lack a template that was made in this run, or
 * have the name of an earlier VM with the same id. So the nodes themselves are asked. */
static void search_node(ApiContext *context, BestSource *best, const char *node, GError **error)
{
    g_autofree char *path = proxmox_path("nodes", node, "qemu", NULL);
    g_autoptr(json_object) vms = api_get_array(context, path, NULL, error);

    for (size_t i = 0; vms && i < json_object_array_length(vms); i++)
        consider(best, json_object_array_get_idx(vms, i), node);
}

static int64_t find_by_name(ApiContext *context, const VmPolicy *policy, GError **error)
{
    BestSource best = { policy->source.name, .preferred_node = policy->node };
    g_autoptr(json_object) guests = server_vm_list_all(context, error);
    g_autoptr(StringMap) nodes = string_map_new();
    g_autoptr(GError) failure = NULL;

    if (!guests)
        return 0;
    for (size_t i = 0; i < json_object_array_length(guests); i++) {
        const char *node = json_member_string(json_object_array_get_idx(guests, i), "node");

        if (node)
            string_map_set(nodes, node, "");
    }
    if (policy->node && string_map_get(nodes, policy->node)) {
        search_node(context, &best, policy->node, &failure);
        if (best.id)
            return best.id;
        string_map_set(nodes, policy->node, NULL);
    }
    FOR_EACH_NODE(node, nodes)
    search_node(context, &best, g_tree_node_key(node), failure ? NULL : &failure);

    if (!best.id) {
        api_fail(error, API_ERROR_FAILED,
                 "This user or token sees no VM or template named \"%s\".%s%s", best.name,
                 failure ? " " : "", failure ? failure->message : "");
    }
    return best.id;
}

ServerVm *clone_source_find(ApiContext *context, const VmPolicy *policy, GError **error)
{
    const int64_t id = policy->source.id ?: find_by_name(context, policy, error);

    if (!id)
        return NULL;

    g_autoptr(ServerVm) source = server_vm_new(context, id, NULL);

    if (!server_vm_find(source, error) || !server_vm_read_config(source, error))
        return NULL;
    return g_steal_pointer(&source);
}
