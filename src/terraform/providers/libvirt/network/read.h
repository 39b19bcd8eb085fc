/* H */
#pragma once

#include "terraform/plugin/value.h"
#include "util/xml.h"

typedef struct {
    const xmlNode *node;
    int index;
} Subnet;

Subnet network_find_subnet(const xmlNode *network, const char *text);
TfValue *network_read_all(const xmlNode *network);
void network_refresh(TfValue *state, const xmlNode *network);
