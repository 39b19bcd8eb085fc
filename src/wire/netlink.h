/* This host's neighbour table, routes and addresses, from the kernel. None of it needs a privilege.
 */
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

/* An entry that the kernel learnt, and has not given up on. */
typedef struct {
    Mac mac;
    Address address;
    NeighbourState state;

    /* When it last answered, in microseconds: before now, and since the epoch. */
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

/* Arrays of Neighbour, each with a MAC, and of HostAddress. They fail with a PASSING_ERROR. */
GArray *netlink_list_neighbours(GError **error);
GArray *netlink_list_addresses(int device_index, GError **error);

/* Each gives false if there is none. An IPv6 link-local address needs the index of its device. */
bool netlink_find_direct_route(const Address *address, int scope, DirectRoute *route);
bool netlink_find_neighbour(const Address *address, int device_index, Neighbour *entry);
bool netlink_find_device_mac(int device_index, Mac *mac);

/* A socket that becomes readable when the neighbour table changes; NULL if there can be none. */
NetlinkSocket *netlink_follow_neighbours(void);

/* The entries that changed, as an array of Neighbour. Does not block. */
GArray *netlink_read_changes(NetlinkSocket *netlink);
