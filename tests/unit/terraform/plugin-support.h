/* Terraform values written as JSON, for the plugin library's tests. A single quote stands for a
 * double one, and the string '?' for a value that is unknown until apply. */
#pragma once

#include "terraform/plugin/codec.h"

/* Parses such text. NULL gives Terraform's null. */
TfValue *value_of(const char *text);
void assert_value(const TfValue *value, const char *expected);
