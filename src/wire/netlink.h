/* This host's neighbour table and addresses, from the kernel. None of it needs a privilege. */
#pragma once

#include "core/address.h"
#include "core/mac.h"

#include <libmnl/libmnl.h>

typedef struct mnl_socket NetlinkSocket;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NetlinkSocket, mnl_socket_close)

/* An entry that the kernel learnt, and has not given up on. */
typedef struct {
    Mac mac;
    Address address;
    bool reachable;
    int64_t confirmed; /* when the neighbour last answered, in microseconds since the epoch */
} Neighbour;

typedef struct {
    Address address;
    bool tentative;
} HostAddress;

/* Arrays of Neighbour and of HostAddress. They fail with a PASSING_ERROR. */
GArray *netlink_list_neighbours(GError **error);
GArray *netlink_list_addresses(int device_index, GError **error);

/* A socket that becomes readable when the neighbour table changes; NULL if there can be none. */
NetlinkSocket *netlink_follow_neighbours(void);

/* The entries that changed, as an array of Neighbour. Does not block. */
GArray *netlink_read_changes(NetlinkSocket *netlink);
