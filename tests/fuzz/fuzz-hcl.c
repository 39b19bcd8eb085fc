/* Fuzzes how `guestip terraform use` reads Terraform files, in HCL and in JSON, and the version
 * constraints in their strings. */
#include "cli/terraform/hcl.h"
#include "cli/terraform/version.h"
#include "fuzz.h"

#include <unistd.h>

static void check_constraints(const char *text)
{
    g_autoptr(GArray) constraints = g_array_new(false, false, sizeof(VersionConstraint));
    const ProviderVersion preferred = { .numbers = { 0, 8, 3 } };
    ProviderVersion chosen;
    ProviderVersion again;

    if (!version_constraints_parse(text, constraints) ||
        !version_constraints_choose(constraints, &preferred, &chosen))
        return;

    g_autofree char *written = version_to_text(&chosen);
    g_assert_true(version_constraints_allow(constraints, &chosen));
    g_assert_true(version_parse(written, &again));
    g_assert_cmpint(version_compare(&chosen, &again), ==, 0);
}

/* Files are edited by these spans, so a block's members must lie within it, in order. */
static void check_node(const HclNode *node, size_t from, size_t to)
{
    if (node->end > 0) {
        g_assert_cmpuint(from, <=, node->start);
        g_assert_cmpuint(node->start, <, node->end);
        g_assert_cmpuint(node->end, <=, to);
        from = node->start;
        to = node->end;
    }
    if (node->kind == HCL_STRING)
        check_constraints(node->text);

    g_ptr_array_unref(hcl_node_members(node, NULL));
    for (guint i = 0; i < node->children->len; i++) {
        const HclNode *child = node->children->pdata[i];
        check_node(child, from, to);
        if (child->end > 0)
            from = child->end;
    }
}

/* The reader takes a path, and its name chooses the syntax. Runs have a folder of their own. */
static void check_file(const char *name, const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;

    g_assert_true(g_file_set_contents_full(name, size ? (const char *)data : "", (gssize)size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(HclNode) root = hcl_read(name, NULL, &error);
    if (root)
        check_node(root, 0, size);
    else
        g_assert_true(g_str_has_prefix(error->message, name));
    unlink(name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_file("fuzz-input.tf", data, size);
    check_file("fuzz-input.tf.json", data, size);
    return 0;
}
