/* Reads this host's neighbour table, routes and addresses from the kernel. */
#include "wire/netlink.h"

#include "loop/loop.h"
#include "util/reason.h"

#include <errno.h>
#include <linux/rtnetlink.h>
#include <poll.h>
#include <stdalign.h>
#include <string.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 32768, /* the most that the kernel puts in one datagram of a dump */
    MAX_READS = 64,
};

/* Gives the payload of the message's attribute that has that type and size, or NULL. */
static const void *find_attribute(const struct nlmsghdr *message, size_t header_size, int type,
                                  size_t size)
{
    const struct nlattr *attribute = NULL;

    mnl_attr_for_each (attribute, message, header_size) {
        if (mnl_attr_get_type(attribute) == type && mnl_attr_get_payload_len(attribute) == size)
            return mnl_attr_get_payload(attribute);
    }
    return NULL;
}

static bool find_address(const struct nlmsghdr *message, size_t header_size, int type, int family,
                         Address *address)
{
    if (family != AF_INET && family != AF_INET6)
        return false;

    const void *bytes = find_attribute(message, header_size, type, family == AF_INET ? 4 : 16);
    if (bytes)
        *address = address_from_bytes(family == AF_INET ? FAMILY_IPV4 : FAMILY_IPV6, bytes);
    return bytes != NULL;
}

static bool read_neighbour(const struct nlmsghdr *message, Neighbour *entry)
{
    const struct ndmsg *header = mnl_nlmsg_get_payload(message);
    const size_t size = sizeof *header;

    *entry = (Neighbour){ .state = NEIGHBOUR_RESOLVING };
    if (message->nlmsg_type != RTM_NEWNEIGH ||
        !find_address(message, size, NDA_DST, header->ndm_family, &entry->address))
        return false;
    if (!(header->ndm_state & (NUD_REACHABLE | NUD_STALE | NUD_DELAY | NUD_PROBE | NUD_PERMANENT)))
        return header->ndm_state == NUD_INCOMPLETE;

    const void *mac = find_attribute(message, size, NDA_LLADDR, sizeof(Mac));
    const struct nda_cacheinfo *ages = find_attribute(message, size, NDA_CACHEINFO, sizeof *ages);
    if (!mac || !ages)
        return false;

    memcpy(&entry->mac, mac, sizeof(Mac));
    entry->age = SECONDS(ages->ndm_confirmed + INT64_C(1)) / sysconf(_SC_CLK_TCK);
    entry->confirmed = g_get_real_time() - entry->age;

    /* The kernel never confirms a permanent entry. So it proves as little as one that is being
     * probed. */
    if (header->ndm_state & (NUD_PROBE | NUD_PERMANENT))
        entry->state = NEIGHBOUR_PROBED;
    else
        entry->state = header->ndm_state & NUD_REACHABLE ? NEIGHBOUR_REACHABLE : NEIGHBOUR_STALE;
    return true;
}

static int collect_neighbour(const struct nlmsghdr *message, void *neighbours)
{
    Neighbour entry;

    if (read_neighbour(message, &entry) && entry.state != NEIGHBOUR_RESOLVING)
        g_array_append_val(neighbours, entry);
    return MNL_CB_OK;
}

typedef struct {
    int device_index;
    GArray *addresses;
} AddressSearch;

static int collect_address(const struct nlmsghdr *message, void *data)
{
    const AddressSearch *search = data;
    const struct ifaddrmsg *header = mnl_nlmsg_get_payload(message);
    HostAddress own = { .tentative = header->ifa_flags & IFA_F_TENTATIVE };

    if ((int)header->ifa_index == search->device_index &&
        find_address(message, sizeof *header, IFA_ADDRESS, header->ifa_family, &own.address))
        g_array_append_val(search->addresses, own);
    return MNL_CB_OK;
}

static int run_dump(NetlinkSocket *netlink, int type, size_t header_size, mnl_cb_t collect,
                    void *data)
{
    alignas(struct nlmsghdr) char buffer[BUFFER_SIZE];
    struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);

    request->nlmsg_type = type;
    request->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
    mnl_nlmsg_put_extra_header(request, header_size);
    if (mnl_socket_sendto(netlink, request, request->nlmsg_len) < 0)
        return MNL_CB_ERROR;

    int status = MNL_CB_OK;
    while (status == MNL_CB_OK) {
        const ssize_t size = mnl_socket_recvfrom(netlink, buffer, sizeof buffer);
        status = size < 0 ? MNL_CB_ERROR : mnl_cb_run(buffer, size, 0, 0, collect, data);
    }
    return status;
}

static bool dump(int type, size_t header_size, mnl_cb_t collect, void *data, GError **error)
{
    g_autoptr(NetlinkSocket) netlink = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);

    if (netlink && run_dump(netlink, type, header_size, collect, data) == MNL_CB_STOP)
        return true;

    const int cause = errno;
    g_set_error(error, PASSING_ERROR, REASON_UNREACHABLE,
                "Cannot read this host's network tables: %s.%s", g_strerror(cause),
                descriptor_advice(cause));
    return false;
}

GArray *netlink_list_neighbours(GError **error)
{
    g_autoptr(GArray) neighbours = g_array_new(false, false, sizeof(Neighbour));

    if (!dump(RTM_GETNEIGH, sizeof(struct ndmsg), collect_neighbour, neighbours, error))
        return NULL;
    return g_steal_pointer(&neighbours);
}

GArray *netlink_list_addresses(int device_index)
{
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(HostAddress));
    AddressSearch search = { device_index, addresses };

    if (!dump(RTM_GETADDR, sizeof(struct ifaddrmsg), collect_address, &search, NULL))
        return NULL;
    return g_steal_pointer(&addresses);
}

/* A buffer that first holds a request for one object, and then the kernel's reply. */
typedef struct {
    alignas(struct nlmsghdr) char bytes[8192];
} Exchange;

static struct nlmsghdr *begin_request(Exchange *exchange, int type, const void *header, size_t size)
{
    struct nlmsghdr *request = mnl_nlmsg_put_header(exchange->bytes);

    request->nlmsg_type = type;
    request->nlmsg_flags = NLM_F_REQUEST;
    memcpy(mnl_nlmsg_put_extra_header(request, size), header, size);
    return request;
}

/* Sends the request and reads the reply over it. Returns false if the reply is not of that type,
 * which means that it is an error. */
static bool exchange_message(struct nlmsghdr *message, int reply_type)
{
    g_autoptr(NetlinkSocket) netlink = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);

    return netlink && mnl_socket_sendto(netlink, message, message->nlmsg_len) > 0 &&
           mnl_socket_recvfrom(netlink, message, sizeof(Exchange)) > 0 &&
           message->nlmsg_type == reply_type;
}

static int socket_family(const Address *address)
{
    return address->family == FAMILY_IPV4 ? AF_INET : AF_INET6;
}

bool netlink_find_direct_route(const Address *address, int scope, DirectRoute *route)
{
    const int family = socket_family(address);
    const size_t size = address_bits(address) / 8;
    const struct rtmsg query = { .rtm_family = family, .rtm_dst_len = address_bits(address) };
    Exchange exchange;
    struct nlmsghdr *message = begin_request(&exchange, RTM_GETROUTE, &query, sizeof query);

    mnl_attr_put(message, RTA_DST, size, address->bytes);
    if (family == AF_INET6 && address_is_link_local(address))
        mnl_attr_put_u32(message, RTA_OIF, scope);
    if (!exchange_message(message, RTM_NEWROUTE))
        return false;

    const struct rtmsg *found = mnl_nlmsg_get_payload(message);
    const int *device_index = find_attribute(message, sizeof *found, RTA_OIF, sizeof(int));
    if (found->rtm_type != RTN_UNICAST || !device_index ||
        find_attribute(message, sizeof *found, RTA_GATEWAY, size))
        return false;

    route->device_index = *device_index;
    route->has_source = find_address(message, sizeof *found, RTA_PREFSRC, family, &route->source);
    return true;
}

bool netlink_find_neighbour(const Address *address, int device_index, Neighbour *entry)
{
    const struct ndmsg query = { .ndm_family = socket_family(address),
                                 .ndm_ifindex = device_index };
    Exchange exchange;
    struct nlmsghdr *message = begin_request(&exchange, RTM_GETNEIGH, &query, sizeof query);

    mnl_attr_put(message, NDA_DST, address_bits(address) / 8, address->bytes);
    return exchange_message(message, RTM_NEWNEIGH) && read_neighbour(message, entry);
}

bool netlink_find_device_mac(int device_index, Mac *mac)
{
    const struct ifinfomsg query = { .ifi_index = device_index };
    Exchange exchange;
    struct nlmsghdr *message = begin_request(&exchange, RTM_GETLINK, &query, sizeof query);
    const void *bytes = exchange_message(message, RTM_NEWLINK)
                            ? find_attribute(message, sizeof query, IFLA_ADDRESS, sizeof *mac)
                            : NULL;

    if (bytes)
        memcpy(mac, bytes, sizeof *mac);
    return bytes != NULL;
}

static NetlinkSocket *subscribe(unsigned groups)
{
    g_autoptr(NetlinkSocket) netlink =
        mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC | SOCK_NONBLOCK);

    if (!netlink || mnl_socket_bind(netlink, groups, MNL_SOCKET_AUTOPID) < 0)
        return NULL;
    return g_steal_pointer(&netlink);
}

NetlinkSocket *netlink_follow_neighbours(void)
{
    return subscribe(RTMGRP_NEIGH);
}

NetlinkSocket *netlink_follow_routing(void)
{
    return subscribe(RTMGRP_LINK | RTMGRP_IPV4_IFADDR | RTMGRP_IPV6_IFADDR | RTMGRP_IPV4_ROUTE |
                     RTMGRP_IPV6_ROUTE);
}

bool netlink_has_changes(NetlinkSocket *netlink)
{
    return poll(&(struct pollfd){ mnl_socket_get_fd(netlink), .events = POLLIN }, 1, 0) != 0;
}

GArray *netlink_read_changes(NetlinkSocket *netlink)
{
    alignas(struct nlmsghdr) char buffer[BUFFER_SIZE];
    GArray *neighbours = g_array_new(false, false, sizeof(Neighbour));

    for (int i = 0; i < MAX_READS; i++) {
        const ssize_t size = mnl_socket_recvfrom(netlink, buffer, sizeof buffer);
        if (size <= 0)
            break;
        mnl_cb_run(buffer, size, 0, 0, collect_neighbour, neighbours);
    }
    return neighbours;
}
