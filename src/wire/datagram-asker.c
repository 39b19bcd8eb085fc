/* Asks a guest whether it holds an address, by sending it a UDP datagram. */
#include "wire/datagram-asker.h"

#include <errno.h>
#include <netinet/icmp6.h>
#include <netinet/in.h>
#include <netinet/ip_icmp.h>
#include <stdalign.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

#include <linux/errqueue.h>

enum {
    /* This is traceroute's port, on which nothing listens and which firewalls know. */
    CLOSED_PORT = 33434,
    ERRORS_PER_TURN = 256,

    /* A neighbour entry can seem this much older than it is. The kernel gives its age in hundredths
     * of a second, from a clock that may tick as seldom. */
    AGE_ERROR_MS = 20,
};

typedef union {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
} SocketAddress;

typedef struct {
    DatagramAsker *asker;
    Watch watch;
} Socket;

struct DatagramAsker {
    Loop *loop;
    ReceivedAnswerFunc on_answer;
    void *data;
    Socket ipv4;
    Socket ipv6;

    GArray *entries; /* of ReceivedAnswer: read from the table, and not yet passed on */
    Timer delivery;
};

static SocketAddress to_socket_address(const Address *address, int device_index)
{
    SocketAddress to = { 0 };

    if (address->family == FAMILY_IPV4) {
        to.ipv4 = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = g_htons(CLOSED_PORT) };
        memcpy(&to.ipv4.sin_addr, address->bytes, sizeof to.ipv4.sin_addr);
    } else {
        to.ipv6 =
            (struct sockaddr_in6){ AF_INET6, g_htons(CLOSED_PORT), .sin6_scope_id = device_index };
        memcpy(&to.ipv6.sin6_addr, address->bytes, sizeof to.ipv6.sin6_addr);
    }
    return to;
}

static Address from_socket_address(const SocketAddress *from)
{
    return from->any.sa_family == AF_INET ? address_from_bytes(FAMILY_IPV4, &from->ipv4.sin_addr)
                                          : address_from_bytes(FAMILY_IPV6, &from->ipv6.sin6_addr);
}

/* An ICMP error carries no MAC, so it is credited to the MAC that the neighbour table has for the
 * address. */
static void pass_on(const DatagramAsker *asker, const SocketAddress *asked, AnswerKind kind)
{
    const Address address = from_socket_address(asked);
    const int scope = address.family == FAMILY_IPV6 ? (int)asked->ipv6.sin6_scope_id : 0;
    DirectRoute route;
    Neighbour entry;

    if (netlink_find_direct_route(&address, scope, &route) &&
        netlink_find_neighbour(&address, route.device_index, &entry) &&
        entry.state != NEIGHBOUR_RESOLVING)
        asker->on_answer(&(ReceivedAnswer){ .answer = { kind, entry.mac, .address = address } },
                         asker->data);
}

/* Only two ICMP errors count: "time exceeded", and any that comes from the address itself. Others,
 * such as this host's own "host unreachable", say nothing about the guest. */
static void judge_error(const DatagramAsker *asker, const SocketAddress *asked,
                        const struct cmsghdr *control)
{
    struct {
        struct sock_extended_err error;
        SocketAddress sender;
    } report = { 0 };

    memcpy(&report, CMSG_DATA(control), MIN(sizeof report, control->cmsg_len - CMSG_LEN(0)));
    if (report.error.ee_origin != SO_EE_ORIGIN_ICMP && report.error.ee_origin != SO_EE_ORIGIN_ICMP6)
        return;

    const Address address = from_socket_address(asked);
    const Address sender = from_socket_address(&report.sender);
    const int expired = address.family == FAMILY_IPV4 ? ICMP_TIME_EXCEEDED : ICMP6_TIME_EXCEEDED;

    if (report.error.ee_type == expired)
        pass_on(asker, asked, ANSWER_FORWARDED);
    else if (address_equal(&sender, &address))
        pass_on(asker, asked, ANSWER_REPLY);
}

static bool read_error(const Socket *socket)
{
    alignas(struct cmsghdr) char control[256];
    SocketAddress asked = { 0 };
    struct msghdr message = {
        .msg_name = &asked,
        .msg_namelen = sizeof asked,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };

    if (recvmsg(socket->watch.fd, &message, MSG_ERRQUEUE) < 0)
        return false;
    if (CMSG_FIRSTHDR(&message))
        judge_error(socket->asker, &asked, CMSG_FIRSTHDR(&message));
    return true;
}

static void on_readable(GIOCondition condition, void *data)
{
    const Socket *socket = data;
    int n_errors = 0;

    while (n_errors < ERRORS_PER_TURN && read_error(socket))
        n_errors++;

    /* This discards any datagram, and clears an error that found no room in the queue. */
    recv(socket->watch.fd, NULL, 0, 0);
}

static bool open_socket(Socket *own, Family family)
{
    const bool is_ipv4 = family == FAMILY_IPV4;
    const int level = is_ipv4 ? IPPROTO_IP : IPPROTO_IPV6;
    const int one = 1;
    const int fd =
        socket(is_ipv4 ? AF_INET : AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (fd < 0)
        return false;
    setsockopt(fd, level, is_ipv4 ? IP_RECVERR : IPV6_RECVERR, &one, sizeof one);
    setsockopt(fd, level, is_ipv4 ? IP_TTL : IPV6_UNICAST_HOPS, &one, sizeof one);
    watch_start(&own->watch, fd, G_IO_IN);
    return true;
}

static bool send_datagram(DatagramAsker *asker, const Address *address, int device_index)
{
    Socket *socket = address->family == FAMILY_IPV4 ? &asker->ipv4 : &asker->ipv6;
    const SocketAddress to = to_socket_address(address, device_index);

    /* A send may fail with the error that an earlier datagram brought, so it is tried twice. And
     * datagrams that wait for absent guests may fill the socket, so a full one is replaced. */
    for (int attempt = 0; attempt < 2; attempt++) {
        if (socket->watch.fd < 0 && !open_socket(socket, address->family))
            return false;
        if (sendto(socket->watch.fd, "", 0, 0, &to.any, sizeof to) == 0)
            break;
        if (errno == EAGAIN)
            watch_close(&socket->watch);
    }
    return true;
}

static void deliver_entries(void *data)
{
    const DatagramAsker *asker = data;

    for (guint i = 0; i < asker->entries->len; i++)
        asker->on_answer(&g_array_index(asker->entries, ReceivedAnswer, i), asker->data);
    g_array_set_size(asker->entries, 0);
}

static void deliver_soon(DatagramAsker *asker, ReceivedAnswer received)
{
    g_array_append_val(asker->entries, received);
    timer_start_within(&asker->delivery, 0);
}

AskedBy datagram_asker_ask(DatagramAsker *asker, const Question *question, const DirectRoute *route)
{
    const Address *address = &question->address;
    const int64_t now = loop_now(asker->loop);
    Neighbour entry;
    ReceivedAnswer received;
    const bool has_entry = netlink_find_neighbour(address, route->device_index, &entry);
    const bool is_resolving = has_entry && entry.state == NEIGHBOUR_RESOLVING;

    /* While the kernel is resolving the address, an earlier datagram is waiting to be sent. */
    if (!is_resolving && !send_datagram(asker, address, route->device_index))
        return ASKED_NOT_YET;

    /* The entry that this datagram brings can seem older than the wait, because ages are coarse.
     * Saying that there was none lets it count all the same. Only the first question is that close
     * to the start. */
    if ((!has_entry || is_resolving) && question->serial == 0)
        deliver_soon(asker, received_answer_no_neighbour(&question->mac, address, now,
                                                         MILLISECONDS(AGE_ERROR_MS)));
    else if (has_entry && received_answer_from_neighbour(&entry, now, &received))
        deliver_soon(asker, received);
    return ASKED_BY_KERNEL;
}

DatagramAsker *datagram_asker_new(Loop *loop, ReceivedAnswerFunc on_answer, void *data)
{
    DatagramAsker *asker = g_new(DatagramAsker, 1);

    *asker = (DatagramAsker){
        .loop = loop,
        .on_answer = on_answer,
        .data = data,
        .ipv4.asker = asker,
        .ipv6.asker = asker,
        .entries = g_array_new(false, false, sizeof(ReceivedAnswer)),
    };
    watch_init(&asker->ipv4.watch, loop, on_readable, &asker->ipv4);
    watch_init(&asker->ipv6.watch, loop, on_readable, &asker->ipv6);
    timer_init(&asker->delivery, loop, deliver_entries, asker);
    return asker;
}

void datagram_asker_free(DatagramAsker *asker)
{
    watch_close(&asker->ipv4.watch);
    watch_close(&asker->ipv6.watch);
    timer_stop(&asker->delivery);
    g_array_unref(asker->entries);
    g_free(asker);
}
