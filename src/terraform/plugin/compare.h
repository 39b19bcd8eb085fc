/* Compares values by what they mean under a schema. For example, the order of a set does not count.
 * An unknown is never the same as another value. With like_sdkv2, all empty values (null, "", 0,
 * false and []) are the same. */
#pragma once

#include "terraform/plugin/tables.h"

bool tf_same(const TfType *type, const TfValue *stored, const TfValue *other, bool like_sdkv2);
/* Compares as tf_same() does, but also heeds the row's `equivalent` function and its key. */
bool tf_same_attribute(const TfAttribute *attribute, const TfValue *stored, const TfValue *other,
                       bool like_sdkv2);
/* Finds the block in `blocks` that stands for the same thing as `block`, which is number `index` of
 * another list. That is the one with the same key if the row has a key, and otherwise the one at
 * the same position. Gives NULL if there is none. */
const TfValue *tf_find_matching_block(const TfAttribute *attribute, const TfValue *blocks,
                                      const TfValue *block, size_t index);
