/* What the provider keeps in a domain's <metadata>: the attribute `metadata`, and marks of its
 * own. libvirt allows one element for each namespace, so every mark has a namespace to itself. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* These work on the XML of a <domain>. A new mark is empty, and takes the place of an old one. */
xmlNode *metadata_find(const xmlNode *root, const char *name);
xmlNode *metadata_add(xmlNode *root, const char *name);
void metadata_remove(xmlNode *root, const char *name);

/* Changes one mark on the host, or removes it if `mark` is NULL. `impact` says whether that is in
 * the stored or the live definition. A failure is left for the caller to report. */
bool metadata_store(virDomain *domain, const char *name, const xmlNode *mark,
                    virDomainModificationImpact impact);

/* Stores the state's `metadata`, in the live definition too. */
bool metadata_store_text(TfCall *call, virDomain *domain);
