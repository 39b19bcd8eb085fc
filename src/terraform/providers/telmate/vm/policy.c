/* Reads and writes the attributes that say which VM a resource is, and how it is managed. */
#include "terraform/providers/telmate/vm/policy.h"

#include <string.h>

static TimeLimit limit(const TfValue *value, const char *attribute)
{
    const char *text =
        tf_get_nonempty(value, attribute) ?: tf_get_nonempty(value, "timeouts.default") ?: "20m";
    uint64_t milliseconds = 0;

    guestip_parse_time(text, &milliseconds, NULL);
    return (TimeLimit){ (int64_t)((milliseconds + 999) / 1000), attribute };
}

static bool allows_node(const TfValue *value, const char *node)
{
    g_auto(GStrv) nodes = tf_get_strv(value, "target_nodes");

    return node && g_strv_contains((const char *const *)nodes, node);
}

static const char *choose_node(const TfValue *value, const char *current_node)
{
    const int count = (int)tf_count(value, "target_nodes");

    if (count == 0)
        return tf_get_nonempty(value, "target_node");
    if (allows_node(value, current_node))
        return NULL;
    return tf_get_string(tf_item(value, "target_nodes", g_random_int_range(0, count)), NULL);
}

VmPolicy vm_policy_read(const TfValue *value, const char *current_node)
{
    const char *source = tf_get_nonempty(value, "clone");

    return (VmPolicy){
        .id = MAX(tf_get_int(value, "vmid"), 0),
        .node = choose_node(value, current_node),
        .node_path = tf_count(value, "target_nodes") ? "target_nodes" : "target_node",
        .source = { .id = tf_get_int(value, "clone_id"),
                    .name = source,
                    .path = source ? "clone" : "clone_id",
                    .full = tf_get_bool(value, "full_clone") },
        .takes_over = tf_get_bool(value, "force_create"),
        .may_restart = tf_get_bool(value, "automatic_reboot"),
        .create = limit(value, "timeouts.create"),
        .read = limit(value, "timeouts.read"),
        .update = limit(value, "timeouts.update"),
        .delete = limit(value, "timeouts.delete"),
    };
}

int64_t vm_state_get_id(const TfValue *state)
{
    const char *slash = strrchr(tf_get_string(state, "id") ?: "", '/');
    gint64 id = 0;

    if (slash)
        g_ascii_string_to_signed(slash + 1, 10, FIRST_VM_ID, LAST_VM_ID, &id, NULL);
    return id;
}

void vm_state_set_identity(TfValue *state, const ServerVm *vm)
{
    g_autofree char *text = g_strdup_printf("%s/qemu/%" G_GINT64_FORMAT, vm->node, vm->id);

    tf_set_string(state, "id", text);
    tf_set_int(state, "vmid", vm->id);
    tf_set_string(state, "current_node", vm->node);
    if (tf_count(state, "target_nodes") == 0)
        tf_set_string(state, "target_node", vm->node);
    else if (!allows_node(state, vm->node))
        tf_set_strv(state, "target_nodes", PARAMETERS(vm->node));
}
