/* Compares values under a schema. */
#include "terraform/plugin/compare.h"

/* Tells whether two lists have the same items, in any order. */
static bool same_items(const TfType *element, const TfValue *stored, const TfValue *other,
                       bool like_sdkv2)
{
    const size_t count = tf_count(stored, NULL);

    if (count != tf_count(other, NULL))
        return false;

    g_autofree bool *taken = g_new0(bool, count + 1);
    for (size_t i = 0; i < count; i++) {
        const TfValue *item = tf_item(stored, NULL, i);
        size_t j = 0;

        while (j < count &&
               (taken[j] || !tf_same(element, item, tf_item(other, NULL, j), like_sdkv2)))
            j++;
        if (j == count)
            return false;
        taken[j] = true;
    }
    return true;
}

/* Compares two lists item by item. This serves for maps too, since their keys are sorted. */
static bool same_in_order(const TfType *element, const TfValue *stored, const TfValue *other,
                          bool like_sdkv2)
{
    if (tf_count(stored, NULL) != tf_count(other, NULL))
        return false;
    for (size_t i = 0; i < tf_count(stored, NULL); i++) {
        if (g_strcmp0(tf_key(stored, NULL, i), tf_key(other, NULL, i)) != 0 ||
            !tf_same(element, tf_item(stored, NULL, i), tf_item(other, NULL, i), like_sdkv2))
            return false;
    }
    return true;
}

static bool same_members(const TfAttribute *attributes, const TfValue *stored, const TfValue *other,
                         bool like_sdkv2)
{
    for (const TfAttribute *row = attributes; row && row->name; row++) {
        if (!tf_same_attribute(row, tf_member(stored, row->name), tf_member(other, row->name),
                               like_sdkv2))
            return false;
    }
    return true;
}

bool tf_same(const TfType *type, const TfValue *stored, const TfValue *other, bool like_sdkv2)
{
    const bool both_empty = tf_is_empty(stored, NULL) && tf_is_empty(other, NULL);
    TfType storage;

    if (both_empty && (like_sdkv2 || tf_type_is_block(type)))
        return true;
    if (tf_value_kind(stored) != tf_value_kind(other) || tf_is_unknown(stored, NULL))
        return false;
    if (!stored)
        return true;

    switch (type->kind) {
    case TF_TYPE_LIST:
    case TF_TYPE_MAP:
    case TF_TYPE_BLOCK_LIST:
        return same_in_order(tf_type_of_items(type, &storage), stored, other, like_sdkv2);
    case TF_TYPE_SET:
    case TF_TYPE_BLOCK_SET:
        return same_items(tf_type_of_items(type, &storage), stored, other, like_sdkv2);
    case TF_TYPE_OBJECT:
    case TF_TYPE_BLOCK:
        return same_members(type->attributes, stored, other, like_sdkv2);
    default:
        return tf_value_equal(stored, other);
    }
}

bool tf_same_attribute(const TfAttribute *attribute, const TfValue *stored, const TfValue *other,
                       bool like_sdkv2)
{
    if (tf_same(attribute->type, stored, other, like_sdkv2))
        return true;
    if (!tf_is_known(stored, NULL) || !tf_is_known(other, NULL))
        return false;
    if (like_sdkv2 && attribute->key &&
        same_items(TF_BLOCK(attribute->type->attributes), stored, other, like_sdkv2))
        return true;
    /* Only from an SDKv2 provider does Terraform accept a value in place of null, or the reverse.
     */
    if (!like_sdkv2 && (!stored || !other))
        return false;
    return attribute->equivalent && attribute->equivalent(stored, other);
}

const TfValue *tf_find_matching_block(const TfAttribute *attribute, const TfValue *blocks,
                                      const TfValue *block, size_t index)
{
    if (!attribute->key)
        return tf_item(blocks, NULL, index);

    for (size_t i = 0; i < tf_count(blocks, NULL); i++) {
        const TfValue *candidate = tf_item(blocks, NULL, i);

        if (tf_value_equal(tf_get(candidate, attribute->key), tf_get(block, attribute->key)))
            return candidate;
    }
    return NULL;
}
