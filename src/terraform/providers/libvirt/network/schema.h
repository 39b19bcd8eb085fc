/* The attributes of libvirt_network, and the checks of them that need no host. */
#pragma once

#include "terraform/plugin/call.h"
#include "util/address.h"

extern const TfAttribute network_attributes[];

/* Parses "ADDRESS/PREFIX". Neither part is optional. */
bool network_parse_cidr(const char *text, Address *address);

/* Compares the resource's `mode` in any case. A mode that is not set is "nat". */
bool network_mode_is(const TfValue *network, const char *mode);

/* For the paths "dns.0.enabled" and "dhcp.0.enabled", which are on unless they are set to false. */
bool network_is_off(const TfValue *network, const char *path);
bool network_validate(TfCall *call, GError **error);
