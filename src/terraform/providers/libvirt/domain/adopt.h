/* Taking over a domain that an apply made before it was killed, and that is therefore in no state.
 *
 * A new domain is marked with the project that makes it. The mark has to outlast the create, since
 * Terraform saves its state some time later. The first refresh shows that it has been saved, and
 * removes the mark, so that no other resource of the project can take the domain. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* These take a <domain>. The checksum is that of the definition that the configuration gave. */
void adoption_mark(xmlNode *root, const char *checksum);
bool adoption_is_allowed(const xmlNode *root);
bool adoption_has_checksum(const xmlNode *root, const char *checksum);

/* Gives the state the domain's MACs and WWNs, where the configuration leaves those open. */
void adoption_take_identifiers(TfCall *call, virConnect *connection, const xmlNode *root);

/* Removes the mark, if the domain's stored definition has it. */
bool adoption_unmark(TfCall *call, virDomain *domain, const xmlNode *root);
