/* The elements that the provider keeps in a domain's <metadata>: the text of the attribute
 * `metadata`, and elements for its own use, such as the device map. libvirt allows one element for
 * each XML namespace, so each has a namespace to itself. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* These edit the XML of a <domain>, and not the host. metadata_add() returns an empty element,
 * which takes the place of any old one of that name. */
xmlNode *metadata_find(const xmlNode *root, const char *name);
xmlNode *metadata_add(xmlNode *root, const char *name);
void metadata_remove(xmlNode *root, const char *name);

/* Changes one element on the host, or removes it if `element` is NULL. `impact` chooses the stored
 * or the live definition. A failure is left for the caller to report. */
bool metadata_store(virDomain *domain, const char *name, const xmlNode *element,
                    virDomainModificationImpact impact);

/* Stores the state's `metadata` attribute, in the live definition too. */
bool metadata_store_text(TfCall *call, virDomain *domain);
