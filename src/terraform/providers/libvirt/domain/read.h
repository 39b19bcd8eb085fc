/* From a domain on the host to the state of a libvirt_domain. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* Reads all but the addresses. `root` is the stored definition's <domain>. */
bool domain_read(TfCall *call, virDomain *domain, const xmlNode *root);

/* Reads only the settings, without disks, NICs and power. libvirt chooses some of those. */
bool domain_read_settings(TfCall *call, virDomain *domain);
