/* Runs the checks that a table declares, such as ranges and choices. Each failure becomes a
 * diagnostic of the call. */
#pragma once

#include "terraform/plugin/call.h"

/* Checks call->config. A value that is still unknown is skipped. */
void tf_validate_config(TfCall *call, const TfAttribute *attributes);
/* Gives the value of an attribute that the configuration leaves null: that of its environment
 * variable, or else its default. A variable's value is checked as a configured one would be. */
TfValue *tf_attribute_from_env_or_default(TfCall *call, const TfAttribute *attribute,
                                          const char *path);
