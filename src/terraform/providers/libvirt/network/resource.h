/* The parts of libvirt_network. */
#pragma once

#include "terraform/providers/libvirt/provider-host.h"
#include "util/address.h"

/* network-schema.c */
extern const TfAttribute network_attributes[];
bool network_validate(TfCall *call, GError **error);
/* "ADDRESS/PREFIX", where neither part is optional. */
bool network_parse_cidr(const char *text, Address *address);
bool network_mode_is(const TfValue *network, const char *mode);
/* For `dns.0.enabled` and `dhcp.0.enabled`, which are on unless they are set to false. */
bool network_is_off(const TfValue *network, const char *path);

/* network-xml.c */
xmlDoc *network_definition(const TfValue *network);
/* The resource's DNS hosts as a <dns> with one <host> for each address. */
xmlDoc *network_dns_hosts(const TfValue *network);
/* The first address of the network that holds `address`. */
Address network_base(Address address);

/* network-read.c */
/* Every attribute, as a <network> has it. */
TfValue *network_read_all(const xmlNode *network);
/* Brings the attributes that can change in place up to date, and fills in the computed ones. */
void network_refresh(TfValue *state, const xmlNode *network);
/* The address and prefix of an <ip> or a <route>. */
bool network_read_address(const xmlNode *node, Address *address);

/* An <ip>, and its index as libvirt counts them. */
typedef struct {
    const xmlNode *node;
    int index;
} Subnet;

/* The subnet that holds an address. Its node is NULL if none does. */
Subnet network_find_subnet(const xmlNode *network, const char *address);

/* network-plan.c */
bool network_plan(TfCall *call, GError **error);

/* network-reconnect.c, for a network that runs */
bool network_needs_reconnecting(TfCall *call, virNetwork *network);
/* A VM that cannot be plugged in again is only a warning. */
bool network_reconnect(TfCall *call, virNetwork *network);

/* network-reservations.c */
bool network_save_reservations(TfCall *call, virNetwork *network);
bool network_restore_reservations(TfCall *call, virNetwork *network);

/* network.c */
/* Changes an entry in the stored definition and, if the network runs, in the live one. */
bool network_edit(virNetwork *network, virNetworkUpdateCommand command,
                  virNetworkUpdateSection section, int parent, const xmlNode *entry);
xmlDoc *network_describe(TfCall *call, virNetwork *network);
/* The network with the id in `state`. NULL, without a failure, if it is gone. */
virNetwork *network_find(TfCall *call, const TfValue *state);
/* Does nothing if it runs. `path` is the attribute to blame if its addresses are in use. */
bool network_start(TfCall *call, virNetwork *network, const char *path);
