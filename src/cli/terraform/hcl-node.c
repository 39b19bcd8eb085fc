/* Looking things up in the tree of a Terraform file. */
#include "cli/terraform/hcl-node.h"

#include <string.h>

void hcl_node_free(HclNode *node)
{
    g_ptr_array_unref(node->children);
    g_free(node->key);
    g_free(node->text);
    g_free(node);
}

static void collect_members(const HclNode *node, const char *key, GPtrArray *members)
{
    for (size_t i = 0; node && i < node->children->len; i++) {
        HclNode *child = node->children->pdata[i];
        if (node->kind == HCL_LIST)
            collect_members(child, key, members);
        else if (key ? strcmp(child->key, key) == 0 : strcmp(child->key, "//") != 0)
            g_ptr_array_add(members, child); /* "//" is JSON's comment */
    }
}

GPtrArray *hcl_node_members(const HclNode *node, const char *key)
{
    GPtrArray *members = g_ptr_array_new();
    collect_members(node, key, members);
    return members;
}

const HclNode *hcl_node_member(const HclNode *node, const char *key)
{
    g_autoptr(GPtrArray) members = hcl_node_members(node, key);
    return members->len > 0 ? members->pdata[members->len - 1] : NULL;
}

const char *hcl_node_string(const HclNode *node, const char *key)
{
    const HclNode *member = hcl_node_member(node, key);
    return member && member->kind == HCL_STRING ? member->text : NULL;
}
