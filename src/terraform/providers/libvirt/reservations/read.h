/* H */
#pragma once

#include "terraform/plugin/value.h"
#include "util/xml.h"

void reservations_read(TfValue *nic, const xmlNode *network);
