/* Works out how this host can reach one address of a guest's NIC: through which device, and from
 * which address of its own. That takes several requests to the kernel, and an address may be asked
 * for a hundred times a second. So the results are cached until the kernel reports a change. */
#pragma once

#include "hypervisors/libvirt/domain-xml.h"
#include "wire/netlink.h"
#include "wire/question.h"

typedef enum {
    ROUTE_NONE,         /* This host has no route to the address, or only one through a router. */
    ROUTE_NIC_LINK,     /* The route leads to the NIC's own bridge or device. */
    ROUTE_OTHER_DEVICE, /* It leads to another device, such as a VLAN of that bridge. */
} GuestRouteKind;

typedef struct {
    /* The device on which a frame reaches this guest and nobody else, or 0 if there is none. */
    int frame_device_index;

    GuestRouteKind route_kind;
    DirectRoute route; /* unset with ROUTE_NONE */

    /* This host's MAC and address on the NIC's link, if it has an address there. */
    bool has_sender;
    QuestionSender sender;
} GuestPath;

/* Zero it before the first use. */
typedef struct {
    GHashTable *paths;      /* "MAC DEVICE BRIDGE ADDRESS" -> GuestPath */
    NetlinkSocket *changes; /* NULL if changes cannot be followed, and then nothing is reused */
    int64_t expiry;
} GuestPathCache;

/* `now` is the event loop's time. */
GuestPath libvirt_guest_path_find(GuestPathCache *cache, const DomainNic *nic,
                                  const Address *address, int64_t now);

/* Empties the cache and frees its memory. It can still be used afterwards. */
void libvirt_guest_path_cache_clear(GuestPathCache *cache);

/* The kernel's index of a device such as "vnet0". It is 0 for NULL and for an unknown name. */
int libvirt_device_index(const char *name);
