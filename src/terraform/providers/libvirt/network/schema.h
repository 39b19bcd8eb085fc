/* H */
#pragma once

#include "terraform/plugin/call.h"
#include "util/address.h"

extern const TfAttribute network_attributes[];

bool network_parse_cidr(const char *text, Address *address);
bool network_mode_is(const TfValue *network, const char *mode);
bool network_is_off(const TfValue *network, const char *path);
bool network_validate(TfCall *call, GError **error);
