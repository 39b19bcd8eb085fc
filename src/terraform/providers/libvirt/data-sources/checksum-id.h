/* H */
#pragma once

#include "terraform/plugin/call.h"

void set_checksum_id(TfCall *call, const char *text);
