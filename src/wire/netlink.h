/* Reads this host's neighbour table, routes and addresses from the kernel. None of it needs a
 * privilege. */
#pragma once

#include "util/address.h"
#include "util/mac.h"

#include <libmnl/libmnl.h>

typedef struct mnl_socket NetlinkSocket;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NetlinkSocket, mnl_socket_close)

typedef enum {
    NEIGHBOUR_RESOLVING, /* the kernel has asked for the address, and knows no MAC yet */
    NEIGHBOUR_REACHABLE, /* it answered lately, and the kernel will not ask again for a while */
    NEIGHBOUR_STALE,     /* the kernel asks again 5 s after the entry is next used */
    NEIGHBOUR_PROBED,    /* the kernel has asked again, and had no answer yet */
} NeighbourState;

/* An entry of the neighbour table. Entries that have failed are left out. */
typedef struct {
    Mac mac;
    Address address;
    NeighbourState state;

    /* When the neighbour last answered the kernel, in microseconds before now and since the
     * epoch. */
    int64_t age;
    int64_t confirmed;
} Neighbour;

/* A route that crosses no router. */
typedef struct {
    int device_index;
    bool has_source;
    Address source; /* this host's address on that link */
} DirectRoute;

typedef struct {
    Address address;
    bool tentative;
} HostAddress;

/* Gives the entries that have a MAC, as an array of Neighbour. Fails with a PASSING_ERROR. */
GArray *netlink_list_neighbours(GError **error);

/* Gives this host's addresses on a device as an array of HostAddress, or NULL if it cannot. */
GArray *netlink_list_addresses(int device_index);

/* Returns false unless the route to the address crosses no router. scope is the index of the device
 * to use for an IPv6 link-local address, and is ignored for any other. */
bool netlink_find_direct_route(const Address *address, int scope, DirectRoute *route);

/* Each of these returns false if there is no such entry or device. */
bool netlink_find_neighbour(const Address *address, int device_index, Neighbour *entry);
bool netlink_find_device_mac(int device_index, Mac *mac);

/* Opens a socket that becomes readable when the neighbour table changes. Gives NULL if it
 * cannot. */
NetlinkSocket *netlink_follow_neighbours(void);

/* Opens a socket that becomes readable when this host's devices, addresses or routes change. Gives
 * NULL if it cannot. */
NetlinkSocket *netlink_follow_routing(void);

/* Whether either kind of socket is readable. This does not block, and reads nothing. */
bool netlink_has_changes(NetlinkSocket *netlink);

/* Reads from the neighbours' socket the new and changed entries that have a MAC, as an array of
 * Neighbour. It does not block. */
GArray *netlink_read_changes(NetlinkSocket *netlink);
