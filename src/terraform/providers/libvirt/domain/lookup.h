/* Finding the domain of a libvirt_domain, and reading its XML. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* The domain whose UUID is the state's id. It is NULL, without a failure, if the domain is gone. */
virDomain *domain_find(TfCall *call);

/* The stored definition, with which the domain will next start. It includes passwords, so that it
 * can be defined again. */
xmlDoc *domain_describe(TfCall *call, virDomain *domain);

/* The definition with which the domain runs. It is NULL, without a failure, if the domain is off.
 */
xmlDoc *domain_describe_live(TfCall *call, virDomain *domain);

/* The <interface> of a <domain> that has the MAC, or the <disk> with a target such as "vda". */
xmlNode *domain_find_nic_element(const xmlNode *root, const char *mac);
xmlNode *domain_find_disk(const xmlNode *root, const char *target);
