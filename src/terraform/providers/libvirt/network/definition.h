/* Builds the XML that defines a libvirt_network from the resource's values. */
#pragma once

#include "terraform/plugin/value.h"
#include "util/address.h"
#include "util/xml.h"

/* Returns the first address of the subnet that holds `address`: 10.0.0.0/24 for 10.0.0.7/24. */
Address network_base(Address address);

/* Returns the resource's `dns.hosts` as a <dns> element, with one <host> for each address. */
xmlDoc *network_dns_hosts(const TfValue *network);

/* Returns the <network>, before any stylesheet is applied. */
xmlDoc *network_definition(const TfValue *network);
