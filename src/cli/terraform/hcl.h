/* The structure of a Terraform file, with the place of each part. Nothing is evaluated.
 *
 * Both syntaxes give the same tree, that of the JSON one: `resource "a" "b" { ... }` is an object
 * with the key "resource", holding "a", holding "b". Keys can repeat. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    HCL_STRING,     /* with no template in it */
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
    char *key;           /* in an object; else NULL */
    char *text;          /* of a string or word; else NULL */
    GPtrArray *children; /* of HclNode; never NULL */
    const char *file;    /* interned */
    unsigned line;
    size_t start, end; /* the bytes of a member, its key included, or of a string in a list */
} HclNode;

void hcl_node_free(HclNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HclNode, hcl_node_free)

/* The members with that key, or all if it is NULL, of an object or of a list of objects. A member
 * that is a list of objects, as JSON writes repeated blocks, is given once. node may be NULL. */
GPtrArray *hcl_node_members(const HclNode *node, const char *key);

/* The last of those, or NULL. */
const HclNode *hcl_node_member(const HclNode *node, const char *key);

/* The value of that member if it is a string, else NULL. */
const char *hcl_node_string(const HclNode *node, const char *key);

/* Parses the text of a file, as JSON if its name ends in .json. */
HclNode *hcl_parse(const char *path, const char *text, GError **error);

/* Reads and parses a file. If text is not NULL, it gets the contents. */
HclNode *hcl_read(const char *path, char **text, GError **error);
