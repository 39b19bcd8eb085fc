/* The networks that NICs are on, remembered briefly, so that a thousand VMs do not each fetch one
 * with a thousand reservations. For any thread. */
#pragma once

#include "hypervisors/libvirt/domain-xml.h"
#include "hypervisors/libvirt/network-xml.h"

#include <libvirt/libvirt.h>

typedef struct NetworkCache NetworkCache;

NetworkCache *libvirt_network_cache_new(void);
void libvirt_network_cache_free(NetworkCache *cache);

/* Blocks. Gives NULL and no error for a NIC that is on none of libvirt's networks. */
NetworkDef *libvirt_network_cache_get(NetworkCache *cache, virConnect *connection,
                                      const DomainNic *nic, GError **error);
