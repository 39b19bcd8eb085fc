/* Looking things up in the tree of a Terraform file. */
#include "cli/terraform/hcl.h"

#include <string.h>

void node_free(Node *node)
{
    g_ptr_array_unref(node->children);
    g_free(node->key);
    g_free(node->text);
    g_free(node);
}

static void collect_members(const Node *node, const char *key, GPtrArray *members)
{
    for (size_t i = 0; node && i < node->children->len; i++) {
        Node *child = node->children->pdata[i];
        if (node->kind == NODE_LIST)
            collect_members(child, key, members);
        else if (key ? strcmp(child->key, key) == 0 : strcmp(child->key, "//") != 0)
            g_ptr_array_add(members, child); /* "//" is JSON's comment */
    }
}

GPtrArray *node_members(const Node *node, const char *key)
{
    GPtrArray *members = g_ptr_array_new();
    collect_members(node, key, members);
    return members;
}

const Node *node_member(const Node *node, const char *key)
{
    g_autoptr(GPtrArray) members = node_members(node, key);
    return members->len > 0 ? members->pdata[members->len - 1] : NULL;
}

const char *node_string(const Node *node, const char *key)
{
    const Node *member = node_member(node, key);
    return member && member->kind == NODE_STRING ? member->text : NULL;
}
