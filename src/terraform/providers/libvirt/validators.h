/* The .validate and .equivalent functions that several resources use in their tables. */
#pragma once

#include "terraform/plugin/value.h"

/* Both validators accept "", which modules pass for a value that is not set. */
bool validate_address(const TfValue *value, GError **error);
bool validate_port_text(const TfValue *value, GError **error);

/* Whether two values spell the same IP address. */
bool equivalent_address(const TfValue *stored, const TfValue *other);
