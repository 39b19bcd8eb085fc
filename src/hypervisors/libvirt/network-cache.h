/* Caches the definitions of libvirt's networks for a second. Without it, each of a thousand VMs
 * would fetch and parse the same XML, with its thousand reservations. Any thread may use the
 * cache. */
#pragma once

#include "hypervisors/libvirt/domain-xml.h"
#include "hypervisors/libvirt/network-xml.h"

#include <libvirt/libvirt.h>

typedef struct NetworkCache NetworkCache;

NetworkCache *libvirt_network_cache_new(void);
void libvirt_network_cache_free(NetworkCache *cache);

/* Gives a new reference to the NIC's network, and may block. For a NIC that is on none of libvirt's
 * networks, it gives NULL and sets no error. */
NetworkDef *libvirt_network_cache_get(NetworkCache *cache, virConnect *connection,
                                      const DomainNic *nic, GError **error);
