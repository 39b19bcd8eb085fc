/* Values written as JSON, for the plugin library's tests. ' stands for ", and '?' for an unknown.
 */
#pragma once

#include "terraform/plugin/codec.h"

/* NULL gives null. */
TfValue *value_of(const char *text);
void assert_value(const TfValue *value, const char *expected);
