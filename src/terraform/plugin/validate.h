/* The checks that a table declares. Failures become diagnostics of the call. */
#pragma once

#include "terraform/plugin/call.h"

/* Checks call->config, passing over what is unknown. */
void tf_validate_config(TfCall *call, const TfAttribute *attributes);
/* What an attribute is where the configuration has null: from the environment, else its default.
 * A variable's value is checked as a configured one would be. */
TfValue *tf_attribute_from_env_or_default(TfCall *call, const TfAttribute *attribute,
                                          const char *path);
