/* The JSON that an Ansible inventory script prints. */
#include "cli/output/ansible.h"

#include "cli/output/json.h"

#include <string.h>

/* groups maps a group's name to an array of its hosts' names. Ansible wants that name to be an
 * identifier, and the prefix keeps it apart from "all" and "_meta". */
static void add_to_group(GTree *groups, const char *prefix, const char *label,
                         const HostEntry *host)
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
    if (members->len == 0 || members->pdata[members->len - 1] != host->name)
        g_ptr_array_add(members, host->name);
}

static int compare_names(const void *a, const void *b, void *data)
{
    return strcmp(a, b);
}

static GTree *make_groups(const HostEntry *hosts, size_t count)
{
    GTree *groups = g_tree_new_full(compare_names, NULL, g_free, (GDestroyNotify)g_ptr_array_unref);
    GPtrArray *everyone = g_ptr_array_new();

    g_tree_insert(groups, g_strdup("guestip"), everyone);
    for (const HostEntry *host = hosts; host < hosts + count; host++) {
        g_ptr_array_add(everyone, host->name);
        for (const char *const *tag = guestip_result_get_tags(host->result); *tag; tag++)
            add_to_group(groups, "tag_", *tag, host);
        add_to_group(groups, "pool_", guestip_result_get_pool(host->result), host);
        add_to_group(groups, "node_", guestip_result_get_node(host->result), host);
    }
    return groups;
}

static gboolean append_group(void *name, void *value, void *out)
{
    const GPtrArray *members = value;

    json_open(out, name, '{');
    json_open(out, "hosts", '[');
    for (guint i = 0; i < members->len; i++)
        json_add_string(out, NULL, members->pdata[i]);
    json_close(out, ']');
    json_close(out, '}');
    return false;
}

static void append_variables(GString *out, const HostEntry *host)
{
    json_open(out, host->name, '{');
    json_add_string(out, "ansible_host", guestip_result_get_address(host->result));
    if (host->jump_host) {
        g_autofree char *arguments = g_strconcat("-o ProxyJump=", host->jump_host, NULL);
        json_add_string(out, "ansible_ssh_common_args", arguments);
    }
    json_close(out, '}');
}

void ansible_append_inventory(GString *out, const HostEntry *hosts, size_t count)
{
    g_autoptr(GTree) groups = make_groups(hosts, count);

    json_open(out, NULL, '{');
    g_tree_foreach(groups, append_group, out);

    json_open(out, "_meta", '{');
    json_open(out, "hostvars", '{');
    for (size_t i = 0; i < count; i++)
        append_variables(out, &hosts[i]);
    json_close(out, '}');
    json_close(out, '}');

    json_close(out, '}');
    g_string_append_c(out, '\n');
}
