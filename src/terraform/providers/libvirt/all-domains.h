/* Every domain on the host, for finding the ones that use a network, a MAC or a volume. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

typedef struct {
    virDomain *domain;
    xmlDoc *description; /* the live one, if it runs */
    xmlNode *devices;
    bool running;
} ListedDomain;

/* An array of ListedDomain. The flags are those of virConnectListAllDomains(). */
GPtrArray *all_domains_list(TfCall *call, virConnect *connection, unsigned flags);
