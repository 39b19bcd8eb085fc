/* Reads a domain on the host into the state of a libvirt_domain. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* Reads everything but the addresses. `root` is the stored definition's <domain>. */
bool domain_read(TfCall *call, virDomain *domain, const xmlNode *root);

/* Reads everything but the addresses, disks, NICs and power state. An update calls this to learn
 * the values that libvirt has chosen, such as the NVRAM file. */
bool domain_read_settings(TfCall *call, virDomain *domain);
