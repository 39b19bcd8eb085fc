/* H */
#pragma once

#include "terraform/plugin/value.h"

bool validate_address(const TfValue *value, GError **error);
bool validate_port_text(const TfValue *value, GError **error);
bool equivalent_address(const TfValue *stored, const TfValue *other);
