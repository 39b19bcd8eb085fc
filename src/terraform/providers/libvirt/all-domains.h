/* Lists every domain on the host with its XML, to find those that use a network or a volume. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

typedef struct {
    virDomain *domain;
    xmlDoc *description; /* the live definition if the domain runs, else the stored one */
    xmlNode *devices;
    bool running;
} ListedDomain;

/* Returns an array of ListedDomain. The flags are those of virConnectListAllDomains(). A domain
 * that is removed while the list is being made is left out. */
GPtrArray *all_domains_list(TfCall *call, virConnect *connection, unsigned flags);
