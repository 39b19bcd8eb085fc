/* Gives values the shape of their schema. */
#include "terraform/plugin/state-shape.h"

#include "terraform/plugin/compare.h"

static TfValue *conform_primitive(TfTypeKind kind, const TfValue *value)
{
    const bool wants_number = kind == TF_TYPE_INT || kind == TF_TYPE_NUMBER;

    if (wants_number && tf_value_kind(value) == TF_NUMBER)
        return tf_value_copy(value);

    g_autofree char *text = tf_value_to_text(value);
    if (wants_number)
        return tf_value_new_decimal(text);
    if (kind == TF_TYPE_STRING)
        return tf_value_new_string(text);
    if (g_strcmp0(text, "true") == 0 || g_strcmp0(text, "1") == 0)
        return tf_value_new_bool(true);
    if (g_strcmp0(text, "false") == 0 || g_strcmp0(text, "0") == 0)
        return tf_value_new_bool(false);
    return NULL;
}

static TfValue *conform_list(const TfType *type, const TfValue *value, TfConformMode mode)
{
    const bool of_blocks = tf_type_is_block(type);
    TfType storage;
    const TfType *element = tf_type_of_items(type, &storage);

    if (tf_value_kind(value) != TF_LIST)
        return of_blocks ? tf_value_new_list() : NULL;

    TfValue *list = tf_value_new_list();
    for (size_t i = 0; i < tf_count(value, NULL); i++) {
        TfValue *item = tf_conform(element, tf_item(value, NULL, i), mode);

        /* Terraform refuses a null block, and dropping it would renumber the others. */
        if (!item && of_blocks) {
            g_autoptr(TfValue) blank = tf_value_new_object();

            item = tf_conform(element, blank, mode);
        }
        tf_append(list, NULL, item);
    }
    return list;
}

static TfValue *conform_map(const TfType *type, const TfValue *value, TfConformMode mode)
{
    TfValue *map = tf_value_new_object();

    for (size_t i = 0; i < tf_count(value, NULL); i++) {
        tf_set_member(map, tf_key(value, NULL, i),
                      tf_conform(type->element, tf_item(value, NULL, i), mode));
    }
    return map;
}

static TfValue *conform_object(const TfType *type, const TfValue *value, TfConformMode mode)
{
    TfValue *object = tf_value_new_object();

    for (const TfAttribute *row = type->attributes; row && row->name; row++) {
        const bool is_new = mode == TF_CONFORM_STORED && !tf_has_member(value, row->name);
        g_autoptr(TfValue) fallback = is_new ? tf_attribute_default(row) : NULL;

        tf_set_member(object, row->name,
                      tf_conform(row->type, is_new ? fallback : tf_member(value, row->name), mode));
    }
    return object;
}

TfValue *tf_conform(const TfType *type, const TfValue *value, TfConformMode mode)
{
    const bool is_object = tf_value_kind(value) == TF_OBJECT;

    if (tf_is_unknown(value, NULL) && mode == TF_CONFORM_PLAN)
        return tf_value_new_unknown();

    switch (type->kind) {
    case TF_TYPE_DYNAMIC:
        return tf_value_copy(value);
    case TF_TYPE_LIST:
    case TF_TYPE_SET:
    case TF_TYPE_BLOCK_LIST:
    case TF_TYPE_BLOCK_SET:
        return conform_list(type, value, mode);
    case TF_TYPE_MAP:
        return is_object ? conform_map(type, value, mode) : NULL;
    case TF_TYPE_OBJECT:
    case TF_TYPE_BLOCK:
        return is_object ? conform_object(type, value, mode) : NULL;
    default:
        return conform_primitive(type->kind, value);
    }
}

static void keep_equivalent_in_blocks(const TfAttribute *attribute, const TfValue *before,
                                      TfValue *blocks, bool like_sdkv2)
{
    for (size_t i = 0; i < tf_count(blocks, NULL); i++) {
        TfValue *block = tf_edit_item(blocks, NULL, i);

        tf_keep_equivalent_values(attribute->type->attributes,
                                  tf_find_matching_block(attribute, before, block, i), block,
                                  like_sdkv2);
    }
}

void tf_keep_equivalent_values(const TfAttribute *attributes, const TfValue *before, TfValue *state,
                               bool like_sdkv2)
{
    if (tf_value_kind(before) != TF_OBJECT || tf_value_kind(state) != TF_OBJECT)
        return;

    for (const TfAttribute *row = attributes; row && row->name; row++) {
        const TfValue *earlier = tf_member(before, row->name);
        TfValue *now = tf_edit(state, row->name);

        /* A computed "" must not turn back into null, since users compare it with "". */
        if (!earlier && row->flags & TF_COMPUTED)
            continue;

        if (tf_same_attribute(row, earlier, now, like_sdkv2))
            tf_set_member(state, row->name, tf_value_copy(earlier));
        else if (row->type->kind == TF_TYPE_BLOCK)
            tf_keep_equivalent_values(row->type->attributes, earlier, now, like_sdkv2);
        else if (row->type->kind == TF_TYPE_BLOCK_LIST)
            keep_equivalent_in_blocks(row, earlier, now, like_sdkv2);
    }
}
