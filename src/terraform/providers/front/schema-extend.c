/* Adds the front's attributes to the upstream provider's schema. protobuf-c frees an unpacked
 * message by following its pointers, so each part is copied before it is changed. */
#include "terraform/providers/front/schema-extend.h"

#include "terraform/plugin/codec.h"
#include "terraform/plugin/describe.h"

/* Gives the schema of the rows that the front adds at this level of a table. */
static Pb__Block *added_block(Arena *arena, const TfAttribute *rows)
{
    g_autoptr(GArray) own = g_array_new(true, false, sizeof(TfAttribute));

    for (const TfAttribute *row = rows; row->name; row++) {
        if (!additions_row_is_upstream(row))
            g_array_append_vals(own, row, 1);
    }
    return message_from_attributes(arena, (void *)own->data, NULL, true);
}

/* Gives the rows that go inside the upstream provider's attribute or block of that name, or NULL.
 */
static const TfAttribute *rows_inside(const TfAttribute *rows, const char *name)
{
    const TfAttribute *row = tf_attribute_find(rows, name);

    return row && additions_row_is_upstream(row) ? row->type->attributes : NULL;
}

/* Adds the rows to the type of a list of objects, which is ["list", ["object", MEMBERS, NAMES]].
 * NAMES are the members that may be left out. Ours go there too, or else a user who writes
 * `network_device = [{ ... }]` would have to set each of them. */
static char *extend_type(Arena *arena, const char *json, const TfAttribute *rows)
{
    g_autoptr(TfValue) type = NULL;

    tf_value_from_json(json, strlen(json), &type, NULL);
    for (const TfAttribute *row = rows; row->name; row++) {
        g_autofree char *text = tf_type_to_json(row->type);
        TfValue *member = NULL;

        tf_value_from_json(text, strlen(text), &member, NULL);
        tf_set_member(tf_edit(type, "1.1"), row->name, member);
        tf_append(type, "1.2", tf_value_new_string(row->name));
    }
    return arena_take(arena, tf_value_to_json(type), g_free);
}

/* An attribute holds objects in one of two ways: through its type or, only in protocol 6, through
 * nested attributes. */
static Pb__NestedAttribute *extend_attribute(Arena *arena, const Pb__NestedAttribute *original,
                                             const TfAttribute *rows)
{
    Pb__NestedAttribute *attribute = arena_copy_message(arena, original);

    if (!attribute->nested_type) {
        attribute->type = extend_type(arena, attribute->type, rows);
        return attribute;
    }

    Pb__NestedType *nested = attribute->nested_type =
        arena_copy_message(arena, attribute->nested_type);
    const Pb__Block *added = added_block(arena, rows);
    const size_t n_original = nested->n_attributes;

    nested->attributes = arena_join(arena, nested->attributes, &nested->n_attributes,
                                    added->attributes, added->n_attributes);
    for (size_t i = 0; i < nested->n_attributes; i++) {
        Pb__NestedAttribute **member = &nested->attributes[i];

        if (i >= n_original)
            *member = message_convert(arena, *member, &pb__nested_attribute__descriptor);
        else if (rows_inside(rows, (*member)->name))
            *member = extend_attribute(arena, *member, rows_inside(rows, (*member)->name));
    }
    return attribute;
}

static Pb__Block *extend_block(Arena *arena, const Pb__Block *original, const TfAttribute *rows)
{
    Pb__Block *block = arena_copy_message(arena, original);
    const Pb__Block *added = added_block(arena, rows);

    block->attributes = arena_join(arena, block->attributes, &block->n_attributes,
                                   added->attributes, added->n_attributes);
    block->blocks =
        arena_join(arena, block->blocks, &block->n_blocks, added->blocks, added->n_blocks);

    for (size_t i = 0; i < original->n_attributes; i++) {
        const TfAttribute *inside = rows_inside(rows, block->attributes[i]->name);

        if (inside) {
            const Pb__NestedAttribute *attribute =
                message_convert(arena, block->attributes[i], &pb__nested_attribute__descriptor);

            block->attributes[i] = message_convert(
                arena, extend_attribute(arena, attribute, inside), &pb__attribute__descriptor);
        }
    }
    for (size_t i = 0; i < original->n_blocks; i++) {
        const TfAttribute *inside = rows_inside(rows, block->blocks[i]->name);

        if (inside) {
            block->blocks[i] = arena_copy_message(arena, block->blocks[i]);
            block->blocks[i]->block = extend_block(arena, block->blocks[i]->block, inside);
        }
    }
    return block;
}

static Pb__Schema *extend_schema(Arena *arena, const Pb__Schema *original, const TfAttribute *rows)
{
    Pb__Schema *schema = arena_copy_message(arena, original);

    schema->block = extend_block(arena, schema->block, rows);
    return schema;
}

void schema_extend(Arena *arena, const FrontedProvider *provider, const TfValue *schema_trees,
                   Pb__SchemaReply *schema)
{
    const TfAttribute *provider_rows = schema_provider_additions(schema_trees, provider);

    if (provider_rows)
        schema->provider = extend_schema(arena, schema->provider, provider_rows);

    schema->resources = arena_join(arena, schema->resources, &schema->n_resources, NULL, 0);
    for (size_t i = 0; i < schema->n_resources; i++) {
        const FrontedResource *resource =
            fronted_provider_find_resource(provider, schema->resources[i]->name);

        if (resource && schema_fits(schema_trees, resource)) {
            Pb__NamedSchema *named = schema->resources[i] =
                arena_copy_message(arena, schema->resources[i]);

            named->schema = extend_schema(arena, named->schema, resource->added.attributes);
        }
    }
}
