/* Finding the domain of a libvirt_domain, and reading its XML. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* Returns the domain whose UUID is the state's id, or NULL without a failure if it is gone. */
virDomain *domain_find(TfCall *call);

/* Returns the stored definition, with which the domain will next start. It includes passwords, so
 * that none is lost when it is defined again. */
xmlDoc *domain_describe(TfCall *call, virDomain *domain);

/* Returns the definition with which the domain runs, or NULL without a failure if it is off. */
xmlDoc *domain_describe_live(TfCall *call, virDomain *domain);

/* In a <domain>, these find the <interface> with a MAC, or the <disk> with a target such as
 * "vda". */
xmlNode *domain_find_nic_element(const xmlNode *root, const char *mac);
xmlNode *domain_find_disk(const xmlNode *root, const char *target);
