/* This host's neighbour table and addresses, from the kernel. */
#include "wire/netlink.h"

#include "core/reason.h"
#include "loop/loop.h"

#include <errno.h>
#include <linux/rtnetlink.h>
#include <stdalign.h>
#include <string.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 32768, /* the most that the kernel puts in one datagram of a dump */
    MAX_READS = 64,
};

/* The payload of a message's attribute, if it has that type and size. */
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

static int collect_neighbour(const struct nlmsghdr *message, void *neighbours)
{
    const struct ndmsg *header = mnl_nlmsg_get_payload(message);
    const size_t size = sizeof *header;

    if (message->nlmsg_type != RTM_NEWNEIGH ||
        !(header->ndm_state & (NUD_REACHABLE | NUD_STALE | NUD_DELAY | NUD_PROBE)))
        return MNL_CB_OK;

    const void *mac = find_attribute(message, size, NDA_LLADDR, sizeof(Mac));
    const struct nda_cacheinfo *ages = find_attribute(message, size, NDA_CACHEINFO, sizeof *ages);
    Neighbour neighbour = { .reachable = header->ndm_state & NUD_REACHABLE };

    if (mac && ages &&
        find_address(message, size, NDA_DST, header->ndm_family, &neighbour.address)) {
        memcpy(&neighbour.mac, mac, sizeof(Mac));
        neighbour.confirmed =
            g_get_real_time() - SECONDS(ages->ndm_confirmed) / sysconf(_SC_CLK_TCK);
        g_array_append_val(neighbours, neighbour);
    }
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

GArray *netlink_list_addresses(int device_index, GError **error)
{
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(HostAddress));
    AddressSearch search = { device_index, addresses };

    if (!dump(RTM_GETADDR, sizeof(struct ifaddrmsg), collect_address, &search, error))
        return NULL;
    return g_steal_pointer(&addresses);
}

NetlinkSocket *netlink_follow_neighbours(void)
{
    g_autoptr(NetlinkSocket) netlink =
        mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC | SOCK_NONBLOCK);

    if (!netlink || mnl_socket_bind(netlink, RTMGRP_NEIGH, MNL_SOCKET_AUTOPID) < 0)
        return NULL;
    return g_steal_pointer(&netlink);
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
