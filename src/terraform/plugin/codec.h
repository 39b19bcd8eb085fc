/* Converts values to and from bytes. Terraform sends them as MessagePack, and stores them as JSON.
 */
#pragma once

#include "terraform/plugin/tables.h"

/* The decoders return false for bad input. If one succeeds and *value is NULL, the input was null.
 * A string may not hold a NUL character. The caller frees whatever these functions give. */

bool tf_value_from_msgpack(const TfType *type, const void *bytes, size_t length, TfValue **value,
                           GError **error);
/* Decodes another provider's value, whose type we do not know. Encoding the result gives the same
 * value again, even if it holds what a TfValue cannot, such as a NUL or a dynamic value's type. */
bool tf_value_from_foreign_msgpack(const void *bytes, size_t length, TfValue **value,
                                   GError **error);
/* Terraform accepts the result only if the value has exactly the shape of its type, which
 * tf_conform() gives it. */
GBytes *tf_value_to_msgpack(const TfValue *value);

bool tf_value_from_json(const char *text, size_t length, TfValue **value, GError **error);
/* Writes JSON on one line. JSON has no unknown, so that is written as the string "(unknown)". */
char *tf_value_to_json(const TfValue *value);
