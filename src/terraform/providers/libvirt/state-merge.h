/* H */
#pragma once

#include "terraform/plugin/value.h"

void state_merge(TfValue *stored, const TfValue *seen, bool only_blanks);
void copy_at(TfValue *to, const TfValue *from, const char *path);
