/* Reads a network's XML into the attributes of a libvirt_network. Each `network` is a <network>. */
#pragma once

#include "terraform/plugin/value.h"
#include "util/xml.h"

/* An <ip> element, and its index among the network's <ip> elements, which network_edit() needs. */
typedef struct {
    const xmlNode *node;
    int index;
} Subnet;

/* Returns the subnet that holds the address in `text`. Its node is NULL if none does. */
Subnet network_find_subnet(const xmlNode *network, const char *text);

/* Returns a new object with every attribute that the XML tells. */
TfValue *network_read_all(const xmlNode *network);

/* Updates the state's attributes that can change in place, and fills in the computed ones. The
 * others are left alone, since a difference in them would replace the network. */
void network_refresh(TfValue *state, const xmlNode *network);
