/* Describes tables as JSON. describe.h gives the format. */
#include "terraform/plugin/describe.h"

#include "terraform/plugin/codec.h"

static TfValue *describe_type(const TfType *type);

/* Gives the type of blocks that may be written as an argument: a list of objects. The object type
 * gets a third item, which names the members that may be left out, as they may in a block. */
static TfValue *describe_blocks_type(const TfAttribute *attributes)
{
    TfValue *list = describe_type(TF_LIST_OF(TF_OBJECT_OF(attributes)));
    TfValue *optional = tf_append(list, "1", tf_value_new_list());

    for (const TfAttribute *row = attributes; row->name; row++) {
        if (!(row->flags & TF_REQUIRED))
            tf_append(optional, NULL, tf_value_new_string(row->name));
    }
    return list;
}

static TfValue *describe_type(const TfType *type)
{
    static const char *const names[] = {
        [TF_TYPE_STRING] = "string", [TF_TYPE_INT] = "number",      [TF_TYPE_NUMBER] = "number",
        [TF_TYPE_BOOL] = "bool",     [TF_TYPE_DYNAMIC] = "dynamic", [TF_TYPE_LIST] = "list",
        [TF_TYPE_SET] = "set",       [TF_TYPE_MAP] = "map",         [TF_TYPE_OBJECT] = "object",
    };

    if (type->kind == TF_TYPE_BLOCK_LIST)
        return describe_blocks_type(type->attributes);
    g_assert(!tf_type_is_block(type));
    if (!type->element && !type->attributes)
        return tf_value_new_string(names[type->kind]);

    TfValue *pair = tf_value_new_list();
    tf_append(pair, NULL, tf_value_new_string(names[type->kind]));
    if (type->element) {
        tf_append(pair, NULL, describe_type(type->element));
        return pair;
    }

    TfValue *members = tf_append(pair, NULL, tf_value_new_object());
    for (const TfAttribute *row = type->attributes; row->name; row++)
        tf_set_member(members, row->name, describe_type(row->type));
    return pair;
}

char *tf_type_to_json(const TfType *type)
{
    g_autoptr(TfValue) description = describe_type(type);

    return tf_value_to_json(description);
}

static void set_unless_empty(TfValue *object, const char *name, TfValue *value)
{
    if (tf_is_empty(value, NULL))
        tf_value_free(value);
    else
        tf_set_member(object, name, value);
}

static TfValue *split_at_commas(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text ? text : "", ",", -1);

    return tf_value_new_strv((const char *const *)parts);
}

static void describe_flags(TfValue *description, unsigned flags)
{
    static const struct {
        TfFlags flag;
        const char *name;
    } names[] = {
        { TF_REQUIRED, "required" },
        { TF_OPTIONAL, "optional" },
        { TF_COMPUTED, "computed" },
        { TF_REPLACES, "replaces" },
        { TF_COUNT_REPLACES, "count_replaces" },
        { TF_SENSITIVE, "sensitive" },
        { TF_NOT_BUILT, "not_built" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        set_unless_empty(description, names[i].name, tf_value_new_bool(flags & names[i].flag));
}

static TfValue *describe_attributes(const TfAttribute *attributes);

static TfValue *describe_attribute(const TfAttribute *attribute)
{
    const TfType *type = attribute->type;
    TfValue *description = tf_value_new_object();

    tf_set_string(description, "name", attribute->name);
    if (type->kind == TF_TYPE_BLOCK)
        tf_set_string(description, "block", "single");
    else if (tf_attribute_is_only_block(attribute))
        tf_set_string(description, "block", type->kind == TF_TYPE_BLOCK_SET ? "set" : "list");
    else
        tf_set(description, "type", describe_type(type));

    while (type->element)
        type = type->element;
    if (type->attributes)
        tf_set(description, "attributes", describe_attributes(type->attributes));
    if (attribute->default_text)
        tf_set(description, "default", tf_attribute_default(attribute));

    describe_flags(description, attribute->flags);
    set_unless_empty(description, "doc", tf_value_new_string(attribute->doc));
    set_unless_empty(description, "deprecated", tf_value_new_string(attribute->deprecated));
    set_unless_empty(description, "env", split_at_commas(attribute->env));
    set_unless_empty(description, "one_of", split_at_commas(attribute->one_of));
    set_unless_empty(description, "conflicts", split_at_commas(attribute->conflicts));
    set_unless_empty(description, "min", tf_value_new_int(attribute->min));
    set_unless_empty(description, "max", tf_value_new_int(attribute->max));
    set_unless_empty(description, "max_items", tf_value_new_int(attribute->max_items));
    return description;
}

static TfValue *describe_attributes(const TfAttribute *attributes)
{
    TfValue *list = tf_value_new_list();

    for (const TfAttribute *row = attributes; row && row->name; row++)
        tf_append(list, NULL, describe_attribute(row));
    return list;
}

TfValue *tf_describe_table(const char *name, const char *doc, const TfAttribute *attributes)
{
    TfValue *description = tf_value_new_object();

    tf_set_string(description, "name", name);
    tf_set(description, "attributes", describe_attributes(attributes));
    set_unless_empty(description, "doc", tf_value_new_string(doc));
    return description;
}

static TfValue *describe_resources(const TfResource *const *resources)
{
    TfValue *list = tf_value_new_list();

    for (; resources && *resources; resources++) {
        const TfResource *resource = *resources;
        TfValue *description =
            tf_describe_table(resource->name, resource->doc, resource->attributes);

        set_unless_empty(description, "importable", tf_value_new_bool(resource->import != NULL));
        set_unless_empty(description, "import_doc", tf_value_new_string(resource->import_doc));
        tf_append(list, NULL, description);
    }
    return list;
}

static TfValue *describe_functions(const TfFunction *const *functions)
{
    TfValue *list = tf_value_new_list();

    for (; functions && *functions; functions++) {
        const TfFunction *function = *functions;
        TfValue *description =
            tf_describe_table(function->name, function->doc, function->parameters);

        tf_set(description, "returns", describe_type(function->returns));
        tf_append(list, NULL, description);
    }
    return list;
}

char *tf_provider_to_json(const TfProvider *provider)
{
    g_autoptr(TfValue) description =
        tf_describe_table(provider->name, provider->doc, provider->attributes);

    tf_set(description, "resources", describe_resources(provider->resources));
    tf_set(description, "data_sources", describe_resources(provider->data_sources));
    tf_set(description, "functions", describe_functions(provider->functions));
    return tf_value_to_json(description);
}
