/* H */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/value.h"

char *mac_owner_find_domain(virNetwork *network, const char *mac);
bool mac_owner_find_lease(virNetwork *network, const char *address, char **mac);
bool mac_owner_is_gone(virNetwork *network, const char *mac);
char *mac_owner_find_reusable(virNetwork *network, const TfValue *nic, const char *domain_name);
