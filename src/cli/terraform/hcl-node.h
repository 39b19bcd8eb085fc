/* The tree of a Terraform file, with the place of each part in the text. No expression is
 * evaluated.
 *
 * HCL and JSON give the same tree, which has the shape of the JSON. So `resource "a" "b" {}` is an
 * object with the key "resource", which holds "a", which holds "b". An object can have the same key
 * several times. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    HCL_STRING,     /* a string with no ${...} in it */
    HCL_WORD,       /* a number, true, false, null, or a reference such as var.x */
    HCL_EXPRESSION, /* anything that would need evaluating */
    HCL_LIST,
    HCL_OBJECT, /* also a block, and a whole file */
} HclNodeKind;

typedef enum {
    HCL_WRITTEN_AS_ARGUMENT,
    HCL_WRITTEN_AS_BLOCK,
    HCL_WRITTEN_AS_JSON, /* which does not tell the two apart */
} HclSyntax;

typedef struct {
    HclNodeKind kind;
    HclSyntax written;
    char *key;           /* its key if it is a member of an object, else NULL */
    char *text;          /* the text of a string or a word, else NULL */
    GPtrArray *children; /* of HclNode; never NULL */
    const char *file;    /* the file's path, as an interned string */
    unsigned line;

    /* The byte offsets of a member, with its key, or of a string in a list. */
    size_t start, end;
} HclNode;

void hcl_node_free(HclNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HclNode, hcl_node_free)

/* Returns the members of an object that have that key, or all its members if key is NULL. For a
 * list of objects, which is how JSON writes repeated blocks, it returns the members of each. The
 * array borrows its nodes. node may be NULL. */
GPtrArray *hcl_node_members(const HclNode *node, const char *key);

/* Returns the last member with that key, or NULL. */
const HclNode *hcl_node_member(const HclNode *node, const char *key);

/* Returns the text of the last member with that key if it is a string, and otherwise NULL. */
const char *hcl_node_string(const HclNode *node, const char *key);
