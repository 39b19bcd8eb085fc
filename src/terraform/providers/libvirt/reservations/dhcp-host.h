/* H */
#pragma once

#include "terraform/plugin/value.h"
#include "terraform/providers/libvirt/network/read.h"
#include "util/xml.h"

bool dhcp_host_is_ipv6(const char *address);
bool dhcp_host_is_for(const xmlNode *entry, const TfValue *nic, const char *address);
const xmlNode *dhcp_host_find(const Subnet *subnet, const TfValue *nic, const char *address);
bool dhcp_host_gives(const xmlNode *entry, const char *address);
const char *dhcp_host_client(const xmlNode *entry);
const char *dhcp_host_first_of_family(GStrv addresses, bool ipv6);
