/* The NICs of a libvirt_domain: their XML, and reading them back. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* The attribute that says what a NIC is attached to, or NULL for user-mode NAT. */
const char *nic_attachment(const TfValue *nic);
/* Gives `to` the attachment of `from`, in all of its attributes. */
void nic_copy_attachment(TfValue *to, const TfValue *from);
/* Whether a NIC is attached to something else than before. An unknown attachment is. */
bool nic_is_moved(const TfValue *before, const TfValue *nic);

/* The block of a resource that has the same MAC as `nic`, or NULL. */
const TfValue *nics_find_same(const TfValue *resource, const TfValue *nic);

/* Fills in what the state's blocks leave open: a network's name or UUID, and a new NIC's MAC. */
bool nics_resolve(TfCall *call, virConnect *connection);
/* Gives a block a random MAC, unless it has one. */
void nic_choose_mac(TfValue *nic);

void nics_define(const TfValue *resource, xmlNode *devices);

/* Updates the state's blocks from a <domain>. A NIC that others added gets no block, except in an
 * import. One that they removed keeps its block, so that it can come back with the same MAC. */
void nics_read(TfCall *call, virConnect *connection, const xmlNode *root);
