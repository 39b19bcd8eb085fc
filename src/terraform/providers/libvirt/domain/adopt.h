/* Takes over a domain that an apply created just before it was killed, and that is therefore in no
 * state.
 *
 * A new domain has a mark in its <metadata> that names the project which creates it. The mark has
 * to outlast the create, because Terraform saves its state some time later. The first refresh shows
 * that the state has been saved, and removes the mark, so that no other resource of the project can
 * take the domain. Each `root` is a <domain>. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* `checksum` is that of the definition which the configuration gave. It later tells whether the
 * configuration has been edited. */
void adoption_mark(xmlNode *root, const char *checksum);

/* Whether an earlier command of this project marked the domain. */
bool adoption_is_allowed(const xmlNode *root);
bool adoption_has_checksum(const xmlNode *root, const char *checksum);

/* Copies the domain's MACs and WWNs into the state, where the configuration does not set them. */
void adoption_take_identifiers(TfCall *call, virConnect *connection, const xmlNode *root);

/* Removes the mark, if the domain's stored definition has it. */
bool adoption_unmark(TfCall *call, virDomain *domain, const xmlNode *root);
