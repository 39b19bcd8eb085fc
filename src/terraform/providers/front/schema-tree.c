/* Builds the trees of the upstream provider's schema, and checks the front's tables against them.
 */
#include "terraform/providers/front/schema-tree.h"

#include "terraform/plugin/codec.h"

/* A tree goes only this many names deep. The longest path that the front needs is
 * "agent.0.wait_for_ip.0.disabled". */
enum {
    TREE_DEPTH = 3
};

static TfValue *new_leaf(void)
{
    return tf_value_new_bool(true);
}

/* A name that a schema has twice becomes a leaf, so that nothing is added inside it. */
static void add_member(TfValue *object, const char *name, TfValue *schema_tree)
{
    const bool is_repeated = tf_has_member(object, name);

    tf_set_member(object, name, schema_tree);
    if (is_repeated)
        tf_set_member(object, name, new_leaf());
}

/* Gives the tree for objects that are nested in that way, and takes ownership of the object's tree.
 * A set or map becomes a leaf, since no path leads into one. */
static TfValue *tree_of_nested(TfValue *object, Pb__NestedBlock__Nesting nesting)
{
    if (nesting == PB__NESTED_BLOCK__NESTING__SINGLE)
        return object;
    if (nesting != PB__NESTED_BLOCK__NESTING__LIST) {
        tf_value_free(object);
        return new_leaf();
    }

    TfValue *list = tf_value_new_list();
    tf_append(list, NULL, object);
    return list;
}

/* A list of objects has the type ["list", ["object", {NAME: TYPE, ...}]]. */
static TfValue *tree_of_type(const char *json)
{
    g_autoptr(TfValue) type = NULL;

    if (!strstr(json, "\"object\"") || !tf_value_from_json(json, strlen(json), &type, NULL) ||
        g_strcmp0(tf_get_string(type, "0"), "list") != 0 ||
        g_strcmp0(tf_get_string(type, "1.0"), "object") != 0 ||
        tf_value_kind(tf_get(type, "1.1")) != TF_OBJECT)
        return new_leaf();

    TfValue *object = tf_value_new_object();
    for (size_t i = 0; i < tf_count(type, "1.1"); i++)
        tf_set_member(object, tf_key(type, "1.1", i), new_leaf());
    return tree_of_nested(object, PB__NESTED_BLOCK__NESTING__LIST);
}

static TfValue *tree_of_attribute(const Pb__NestedAttribute *attribute, unsigned depth)
{
    if (!attribute || depth == 0)
        return new_leaf();
    if (!attribute->nested_type)
        return tree_of_type(attribute->type);

    TfValue *object = tf_value_new_object();
    for (size_t i = 0; i < attribute->nested_type->n_attributes; i++) {
        const Pb__NestedAttribute *member = attribute->nested_type->attributes[i];

        add_member(object, member->name, tree_of_attribute(member, depth - 1));
    }
    return tree_of_nested(object, attribute->nested_type->nesting);
}

static TfValue *tree_of_block(const Pb__Block *block, unsigned depth)
{
    TfValue *object = tf_value_new_object();

    for (size_t i = 0; block && depth > 0 && i < block->n_attributes; i++) {
        g_autoptr(Arena) arena = arena_new();
        const Pb__NestedAttribute *attribute =
            message_convert(arena, block->attributes[i], &pb__nested_attribute__descriptor);

        add_member(object, block->attributes[i]->name, tree_of_attribute(attribute, depth - 1));
    }
    for (size_t i = 0; block && depth > 0 && i < block->n_blocks; i++) {
        const Pb__NestedBlock *nested = block->blocks[i];

        add_member(object, nested->name,
                   nested->block
                       ? tree_of_nested(tree_of_block(nested->block, depth - 1), nested->nesting)
                       : new_leaf());
    }
    return object;
}

TfValue *schema_trees_new(const FrontedProvider *provider, const Pb__SchemaReply *schema)
{
    TfValue *schema_trees = tf_value_new_object();

    if (schema->provider && schema->provider->block)
        tf_set_member(schema_trees, "provider", tree_of_block(schema->provider->block, 1));
    for (size_t i = 0; i < schema->n_resources; i++) {
        const Pb__NamedSchema *named = schema->resources[i];

        if (fronted_provider_find_resource(provider, named->name))
            add_member(schema_trees, named->name,
                       tree_of_block(named->schema ? named->schema->block : NULL, TREE_DEPTH));
    }
    return schema_trees;
}

/* The additions fit if none of their names is taken, and each list or object that is to hold some
 * of them exists. */
static char *find_additions_mismatch(const TfAttribute *rows, const TfValue *schema_tree)
{
    char *mismatch = NULL;

    for (const TfAttribute *row = rows; row->name && !mismatch; row++) {
        const TfValue *member = tf_member(schema_tree, row->name);

        if (!additions_row_is_upstream(row)) {
            mismatch = member ? g_strdup_printf("has its own `%s`", row->name) : NULL;
            continue;
        }
        if (row->type->kind == TF_TYPE_BLOCK_LIST)
            member = tf_value_kind(member) == TF_LIST ? tf_item(member, NULL, 0) : NULL;
        mismatch = tf_value_kind(member) == TF_OBJECT
                       ? find_additions_mismatch(row->type->attributes, member)
                       : g_strdup_printf("lacks `%s` in the form that guestip knows", row->name);
    }
    return mismatch;
}

char *schema_find_mismatch(const TfValue *schema_trees, const FrontedResource *resource)
{
    const TfValue *schema_tree = tf_member(schema_trees, resource->added.name);

    if (!schema_tree)
        return g_strdup("is missing");
    for (const char *const *path = resource->required_paths; *path; path++) {
        if (tf_is_null(schema_tree, *path))
            return g_strdup_printf("lacks `%s`", *path);
    }
    return find_additions_mismatch(resource->added.attributes, schema_tree);
}

bool schema_fits(const TfValue *schema_trees, const FrontedResource *resource)
{
    g_autofree char *mismatch = schema_find_mismatch(schema_trees, resource);

    return !mismatch;
}

const TfAttribute *schema_provider_additions(const TfValue *schema_trees,
                                             const FrontedProvider *provider)
{
    const TfValue *schema_tree = tf_member(schema_trees, "provider");

    if (!provider->provider_additions || !schema_tree ||
        !schema_fits(schema_trees, provider->resources[0]))
        return NULL;

    g_autofree char *mismatch = find_additions_mismatch(provider->provider_additions, schema_tree);
    return mismatch ? NULL : provider->provider_additions;
}
