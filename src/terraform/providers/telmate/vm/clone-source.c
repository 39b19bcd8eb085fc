/* Finding the VM that a clone is made from. */
#include "terraform/providers/telmate/vm/operation.h"

/* The best so far: one on the clone's node, then a template, then the lowest id. */
typedef struct {
    const char *name;
    const char *preferred_node;
    int64_t id;
    int merit;
} Search;

static void consider(Search *search, json_object *entry, const char *node)
{
    const int64_t id = json_member_int(entry, "vmid", 0);
    const int merit = 1 + 2 * (g_strcmp0(node, search->preferred_node) == 0) +
                      (json_member_int(entry, "template", 0) != 0);

    if (g_strcmp0(json_member_string(entry, "name"), search->name) != 0)
        return;
    if (merit > search->merit || (merit == search->merit && id < search->id)) {
        search->id = id;
        search->merit = merit;
    }
}

/* The cluster's list is too old to have the name of a template that was made in this run, and can
 * have the name of an earlier VM with the same id. So each node is asked. */
static void search_node(Job *job, Search *search, const char *node, GError **error)
{
    g_autofree char *path = proxmox_path("nodes", node, "qemu", NULL);
    g_autoptr(json_object) vms = job_list(job, path, NULL, error);

    for (size_t i = 0; vms && i < json_object_array_length(vms); i++)
        consider(search, json_object_array_get_idx(vms, i), node);
}

static int64_t find_by_name(Job *job, const Policy *policy, GError **error)
{
    Search search = { policy->source.name, .preferred_node = policy->node };
    g_autoptr(json_object) guests = guests_list(job, error);
    g_autoptr(Texts) nodes = texts_new();
    g_autoptr(GError) failure = NULL;

    if (!guests)
        return 0;
    for (size_t i = 0; i < json_object_array_length(guests); i++) {
        const char *node = json_member_string(json_object_array_get_idx(guests, i), "node");

        if (node)
            texts_set(nodes, node, "");
    }
    if (policy->node && texts_get(nodes, policy->node)) {
        search_node(job, &search, policy->node, &failure);
        if (search.id)
            return search.id;
        texts_set(nodes, policy->node, NULL);
    }
    FOR_EACH_NODE(node, nodes)
    search_node(job, &search, g_tree_node_key(node), failure ? NULL : &failure);

    if (!search.id) {
        job_fail(error, JOB_FAILED, "This user or token sees no VM or template named \"%s\".%s%s",
                 search.name, failure ? " " : "", failure ? failure->message : "");
    }
    return search.id;
}

Guest *source_find(Job *job, const Policy *policy, GError **error)
{
    const int64_t id = policy->source.id ?: find_by_name(job, policy, error);

    if (!id)
        return NULL;

    g_autoptr(Guest) source = server_vm_new(job, id, NULL);

    if (!guest_find(source, error) || !guest_read_config(source, error))
        return NULL;
    return g_steal_pointer(&source);
}
