/* Learning from the upstream provider's schema whether the front can serve it. */
#include "terraform/providers/front/upstream-schema.h"

#include "terraform/plugin/codec.h"

/* No path that the front needs has more names than "agent.0.wait_for_ip.0.disabled". */
enum {
    OUTLINE_DEPTH = 3
};

static TfValue *outline_leaf(void)
{
    return tf_value_new_bool(true);
}

static void add_member(TfValue *object, const char *name, TfValue *outline)
{
    const bool is_repeated = tf_has_member(object, name);

    tf_set_member(object, name, outline);
    if (is_repeated)
        tf_set_member(object, name, outline_leaf());
}

/* Takes over the object. Sets and maps have no paths into them. */
static TfValue *outline_nested(TfValue *object, Pb__NestedBlock__Nesting nesting)
{
    if (nesting == PB__NESTED_BLOCK__NESTING__SINGLE)
        return object;
    if (nesting != PB__NESTED_BLOCK__NESTING__LIST) {
        tf_value_free(object);
        return outline_leaf();
    }

    TfValue *list = tf_value_new_list();
    tf_append(list, NULL, object);
    return list;
}

/* A list of objects has the type ["list", ["object", {NAME: TYPE, ...}]]. */
static TfValue *outline_type(const char *json)
{
    g_autoptr(TfValue) type = NULL;

    if (!strstr(json, "\"object\"") || !tf_value_from_json(json, strlen(json), &type, NULL) ||
        g_strcmp0(tf_get_string(type, "0"), "list") != 0 ||
        g_strcmp0(tf_get_string(type, "1.0"), "object") != 0 ||
        tf_value_kind(tf_get(type, "1.1")) != TF_OBJECT)
        return outline_leaf();

    TfValue *object = tf_value_new_object();
    for (size_t i = 0; i < tf_count(type, "1.1"); i++)
        tf_set_member(object, tf_key(type, "1.1", i), outline_leaf());
    return outline_nested(object, PB__NESTED_BLOCK__NESTING__LIST);
}

static TfValue *outline_attribute(const Pb__NestedAttribute *attribute, unsigned depth)
{
    if (!attribute || depth == 0)
        return outline_leaf();
    if (!attribute->nested_type)
        return outline_type(attribute->type);

    TfValue *object = tf_value_new_object();
    for (size_t i = 0; i < attribute->nested_type->n_attributes; i++) {
        const Pb__NestedAttribute *member = attribute->nested_type->attributes[i];

        add_member(object, member->name, outline_attribute(member, depth - 1));
    }
    return outline_nested(object, attribute->nested_type->nesting);
}

static TfValue *outline_block(const Pb__Block *block, unsigned depth)
{
    TfValue *object = tf_value_new_object();

    for (size_t i = 0; block && depth > 0 && i < block->n_attributes; i++) {
        g_autoptr(Arena) arena = arena_new();
        const Pb__NestedAttribute *attribute =
            message_convert(arena, block->attributes[i], &pb__nested_attribute__descriptor);

        add_member(object, block->attributes[i]->name, outline_attribute(attribute, depth - 1));
    }
    for (size_t i = 0; block && depth > 0 && i < block->n_blocks; i++) {
        const Pb__NestedBlock *nested = block->blocks[i];

        add_member(object, nested->name,
                   nested->block
                       ? outline_nested(outline_block(nested->block, depth - 1), nested->nesting)
                       : outline_leaf());
    }
    return object;
}

const FrontedResource *schema_find_resource(const FrontKind *kind, const char *name)
{
    for (const FrontedResource *const *resource = kind->resources; *resource; resource++) {
        if (g_str_equal((*resource)->added.name, name))
            return *resource;
    }
    return NULL;
}

TfValue *schema_outline(const FrontKind *kind, const Pb__SchemaReply *schema)
{
    TfValue *outlines = tf_value_new_object();

    if (schema->provider && schema->provider->block)
        tf_set_member(outlines, "provider", outline_block(schema->provider->block, 1));
    for (size_t i = 0; i < schema->n_resources; i++) {
        const Pb__NamedSchema *named = schema->resources[i];

        if (schema_find_resource(kind, named->name))
            add_member(outlines, named->name,
                       outline_block(named->schema ? named->schema->block : NULL, OUTLINE_DEPTH));
    }
    return outlines;
}

static char *find_misfit(const TfAttribute *rows, const TfValue *outline)
{
    char *misfit = NULL;

    for (const TfAttribute *row = rows; row->name && !misfit; row++) {
        const TfValue *member = tf_member(outline, row->name);

        if (!additions_row_is_upstream(row)) {
            misfit = member ? g_strdup_printf("has its own `%s`", row->name) : NULL;
            continue;
        }
        if (row->type->kind == TF_TYPE_BLOCK_LIST)
            member = tf_value_kind(member) == TF_LIST ? tf_item(member, NULL, 0) : NULL;
        misfit = tf_value_kind(member) == TF_OBJECT
                     ? find_misfit(row->type->attributes, member)
                     : g_strdup_printf("lacks `%s` in the form that guestip knows", row->name);
    }
    return misfit;
}

char *schema_find_obstacle(const TfValue *outlines, const FrontedResource *resource)
{
    const TfValue *outline = tf_member(outlines, resource->added.name);

    if (!outline)
        return g_strdup("is missing");
    for (const char *const *path = resource->needs; *path; path++) {
        if (tf_is_null(outline, *path))
            return g_strdup_printf("lacks `%s`", *path);
    }
    return find_misfit(resource->added.attributes, outline);
}

bool schema_fits(const TfValue *outlines, const FrontedResource *resource)
{
    g_autofree char *obstacle = schema_find_obstacle(outlines, resource);

    return !obstacle;
}

const TfAttribute *schema_provider_additions(const TfValue *outlines, const FrontKind *kind)
{
    const TfValue *outline = tf_member(outlines, "provider");

    if (!kind->provider_additions || !outline || !schema_fits(outlines, kind->resources[0]))
        return NULL;

    g_autofree char *misfit = find_misfit(kind->provider_additions, outline);
    return misfit ? NULL : kind->provider_additions;
}
