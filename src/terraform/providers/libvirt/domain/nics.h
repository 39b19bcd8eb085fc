/* Writes the <interface> elements for a libvirt_domain's network_interface blocks, and reads them
 * back. Each `nic` is one such block. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* Returns the attribute that says what the NIC is attached to, such as "bridge", or NULL for
 * user-mode NAT. */
const char *nic_attachment(const TfValue *nic);

/* Copies all the attributes that nic_attachment() can return. */
void nic_copy_attachment(TfValue *to, const TfValue *from);

/* Whether the NIC is attached to something else than before. An attachment that is not known yet
 * counts as another one. */
bool nic_is_moved(const TfValue *before, const TfValue *nic);

/* The block of a resource that has the same MAC as `nic`, or NULL. */
const TfValue *nics_find_same(const TfValue *resource, const TfValue *nic);

/* Fills in what the state's blocks do not set: a network's name or UUID, and a new NIC's MAC. */
bool nics_resolve(TfCall *call, virConnect *connection);
/* Gives a block a random MAC, unless it has one. */
void nic_choose_mac(TfValue *nic);

void nics_define(const TfValue *resource, xmlNode *devices);

/* Refreshes the state's blocks from a <domain>. A NIC that others have added gets a block only in
 * an import. A NIC that they have removed keeps its block, so that it can come back with the same
 * MAC. */
void nics_read(TfCall *call, virConnect *connection, const xmlNode *root);
