/* Whether two values mean the same under a schema. An unknown is the same as nothing.
 * `like_sdkv2` is SDKv2's view, in which all empty values are one. */
#pragma once

#include "terraform/plugin/tables.h"

bool tf_same(const TfType *type, const TfValue *stored, const TfValue *other, bool like_sdkv2);
/* As tf_same(), with the row's own equivalence and key. */
bool tf_same_attribute(const TfAttribute *attribute, const TfValue *stored, const TfValue *other,
                       bool like_sdkv2);
/* The block among `blocks` that stands for the same thing as `block`, which is number `index` of
 * another list: by the row's key, else by position. NULL if there is none. */
const TfValue *tf_find_matching_block(const TfAttribute *attribute, const TfValue *blocks,
                                      const TfValue *block, size_t index);
