/* Values as bytes: MessagePack on the wire, JSON in stored states. */
#pragma once

#include "terraform/plugin/tables.h"

/* Decoders return false for bad input; a value of NULL is a well-formed null. */

bool tf_value_from_msgpack(const TfType *type, const void *bytes, size_t length, TfValue **value,
                           GError **error);
/* For another provider's value, whose type we do not know. Encoding it again gives the same
 * value, even where it holds what a TfValue cannot, such as a NUL or a dynamic value's type. */
bool tf_value_from_foreign_msgpack(const void *bytes, size_t length, TfValue **value,
                                   GError **error);
/* The value must have the type's shape, which tf_conform() gives it. */
GBytes *tf_value_to_msgpack(const TfValue *value);

bool tf_value_from_json(const char *text, size_t length, TfValue **value, GError **error);
/* On one line. JSON has no unknown, which is written as the string "(unknown)". */
char *tf_value_to_json(const TfValue *value);
