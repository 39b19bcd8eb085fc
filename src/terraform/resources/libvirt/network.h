/* The parts of libvirt_network. */
#pragma once

#include "core/address.h"
#include "terraform/resources/libvirt/host.h"

/* network-schema.c */
extern const TfAttribute network_attributes[];
bool network_validate(TfCall *call, GError **error);
/* "ADDRESS/PREFIX", where neither part is optional. */
bool network_parse_cidr(const char *text, Address *address);
bool network_mode_is(const TfValue *network, const char *mode);

/* network-xml.c */
xmlDoc *network_definition(const TfValue *network);
/* The resource's DNS hosts as a <dns> with one <host> for each address. */
xmlDoc *network_dns_hosts(const TfValue *network);
/* The first address of the network that holds `address`. */
Address network_base(Address address);

/* network-read.c */
/* Brings a state up to date with a <network>. */
void network_read(TfValue *state, const xmlNode *network, bool importing);
/* The address and prefix of an <ip> or a <route>. */
bool network_read_address(const xmlNode *node, Address *address);

/* network.c */
/* Changes an entry in the stored definition and, if the network runs, in the live one. */
bool network_edit(virNetwork *network, virNetworkUpdateCommand command,
                  virNetworkUpdateSection section, int parent, const xmlNode *entry);
xmlDoc *network_describe(TfCall *call, virNetwork *network);
