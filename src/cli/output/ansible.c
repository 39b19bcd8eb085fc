/* The JSON that an Ansible inventory script prints. */
#include "cli/output/ansible.h"

#include "cli/output/json-writer.h"

#include <string.h>

/* Adds the entry to a group such as "tag_prod", unless label is NULL. `groups` maps each group's
 * name to an array of its hosts' names. Ansible wants a group's name to be an identifier, and
 * the prefix keeps it apart from Ansible's own "all" and "_meta". */
static void add_to_group(GTree *groups, const char *prefix, const char *label,
                         const HostEntry *entry)
{
    if (!label)
        return;

    g_autofree char *name = g_strconcat(prefix, label, NULL);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');

    GPtrArray *members = g_tree_lookup(groups, name);
    if (!members) {
        members = g_ptr_array_new();
        g_tree_insert(groups, g_steal_pointer(&name), members);
    }
    if (members->len == 0 || members->pdata[members->len - 1] != entry->name)
        g_ptr_array_add(members, entry->name);
}

static int compare_names(const void *a, const void *b, void *data)
{
    return strcmp(a, b);
}

static GTree *make_groups(const HostEntry *entries, size_t count)
{
    GTree *groups = g_tree_new_full(compare_names, NULL, g_free, (GDestroyNotify)g_ptr_array_unref);
    GPtrArray *everyone = g_ptr_array_new();

    g_tree_insert(groups, g_strdup("guestip"), everyone);
    for (const HostEntry *entry = entries; entry < entries + count; entry++) {
        g_ptr_array_add(everyone, entry->name);
        for (const char *const *tag = guestip_result_get_tags(entry->result); *tag; tag++)
            add_to_group(groups, "tag_", *tag, entry);
        add_to_group(groups, "pool_", guestip_result_get_pool(entry->result), entry);
        add_to_group(groups, "node_", guestip_result_get_node(entry->result), entry);
    }
    return groups;
}

static gboolean append_group(void *name, void *value, void *out)
{
    const GPtrArray *members = value;

    json_writer_open(out, name, '{');
    json_writer_open(out, "hosts", '[');
    for (guint i = 0; i < members->len; i++)
        json_writer_add_string(out, NULL, members->pdata[i]);
    json_writer_close(out, ']');
    json_writer_close(out, '}');
    return false;
}

static void append_variables(GString *out, const HostEntry *entry)
{
    json_writer_open(out, entry->name, '{');
    json_writer_add_string(out, "ansible_host", guestip_result_get_address(entry->result));
    if (entry->jump_host) {
        g_autofree char *arguments = g_strconcat("-o ProxyJump=", entry->jump_host, NULL);
        json_writer_add_string(out, "ansible_ssh_common_args", arguments);
    }
    json_writer_close(out, '}');
}

void ansible_append_inventory(GString *out, const HostEntry *entries, size_t count)
{
    g_autoptr(GTree) groups = make_groups(entries, count);

    json_writer_open(out, NULL, '{');
    g_tree_foreach(groups, append_group, out);

    json_writer_open(out, "_meta", '{');
    json_writer_open(out, "hostvars", '{');
    for (size_t i = 0; i < count; i++)
        append_variables(out, &entries[i]);
    json_writer_close(out, '}');
    json_writer_close(out, '}');

    json_writer_close(out, '}');
    g_string_append_c(out, '\n');
}
