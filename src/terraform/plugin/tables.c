/* Defines the common types, and answers questions about a table. */
#include "terraform/plugin/tables.h"

#include "terraform/plugin/codec.h"

const TfType tf_string = { .kind = TF_TYPE_STRING };
const TfType tf_int = { .kind = TF_TYPE_INT };
const TfType tf_number = { .kind = TF_TYPE_NUMBER };
const TfType tf_bool = { .kind = TF_TYPE_BOOL };
const TfType tf_dynamic = { .kind = TF_TYPE_DYNAMIC };
const TfType tf_string_list = { TF_TYPE_LIST, .element = &tf_string };
const TfType tf_string_set = { TF_TYPE_SET, .element = &tf_string };
const TfType tf_string_map = { TF_TYPE_MAP, .element = &tf_string };
const TfType tf_string_lists = { TF_TYPE_LIST, .element = &tf_string_list };

bool tf_type_is_block(const TfType *type)
{
    return type->kind == TF_TYPE_BLOCK || type->kind == TF_TYPE_BLOCK_LIST ||
           type->kind == TF_TYPE_BLOCK_SET;
}

bool tf_attribute_is_only_block(const TfAttribute *attribute)
{
    return tf_type_is_block(attribute->type) && !(attribute->flags & TF_ALSO_ARGUMENT);
}

const TfType *tf_type_of_items(const TfType *type, TfType *storage)
{
    if (!tf_type_is_block(type))
        return type->element;
    *storage = *TF_BLOCK(type->attributes);
    return storage;
}

const TfAttribute *tf_attribute_find(const TfAttribute *attributes, const char *name)
{
    for (const TfAttribute *row = attributes; row && row->name; row++) {
        if (g_str_equal(row->name, name))
            return row;
    }
    return NULL;
}

TfValue *tf_attribute_default(const TfAttribute *attribute)
{
    const char *text = attribute->default_text;
    TfValue *value = NULL;

    if (!text || attribute->type->kind == TF_TYPE_STRING)
        return tf_value_new_string(text);
    if (!tf_value_from_json(text, strlen(text), &value, NULL))
        g_critical("the default of %s is not JSON", attribute->name);
    return value;
}

static const char *text_or_empty(const TfValue *value)
{
    const char *text = tf_get_string(value, NULL);

    return text ? text : "";
}

bool tf_equivalent_any_case(const TfValue *stored, const TfValue *other)
{
    return g_ascii_strcasecmp(text_or_empty(stored), text_or_empty(other)) == 0;
}
