/* Trying a TCP port of a guest, without blocking: often until it is open, and then now and
 * then, since it may close again. */
#include "wait/probe.h"

#include "core/text.h"
#include "hypervisors/backend.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>

enum {
    /* The kernel waits ever longer between SYNs, so a fresh attempt gets through sooner. */
    CONNECT_LIMIT_S = 2,
    GREETING_LIMIT_S = 5,
    REFUSED_PAUSE_MS = 50,
    /* A server logs each connection that it accepted, and may penalise a client for many. */
    ACCEPTED_PAUSE_MS = 1000,
    OPEN_PAUSE_S = 10,
    /* RFC 4253 lets a server send other lines before its greeting. */
    MAX_GREETING_BYTES = 8192,
    QUOTED_CHARACTERS = 40,
};

struct Probe {
    Address address;
    uint16_t port;
    bool ssh;
    LoopFunc changed;
    void *data;

    Watch socket;
    Timer timer;       /* the attempt's limit while the socket is open; else the pause */
    GString *received; /* NULL until this attempt has connected */

    bool open;
    char *failure;
    int failure_errno;
};

static void end_attempt(Probe *probe)
{
    watch_close(&probe->socket);
    timer_stop(&probe->timer);
    if (probe->received)
        g_string_free(g_steal_pointer(&probe->received), true);
}

static void succeed(Probe *probe)
{
    const bool is_news = !probe->open;

    end_attempt(probe);
    probe->open = true;
    g_clear_pointer(&probe->failure, g_free);
    timer_start(&probe->timer, SECONDS(OPEN_PAUSE_S));
    if (is_news)
        probe->changed(probe->data);
}

static void fail(Probe *probe, int errno_value, const char *failure)
{
    const bool is_news = g_strcmp0(failure, probe->failure) != 0;
    const int pause = probe->received ? ACCEPTED_PAUSE_MS : REFUSED_PAUSE_MS;

    end_attempt(probe);
    g_free(probe->failure);
    probe->failure = g_strdup(failure);
    probe->failure_errno = errno_value;
    probe->open = false;
    timer_start(&probe->timer, MILLISECONDS(pause));
    if (is_news)
        probe->changed(probe->data);
}

static void fail_without_greeting(Probe *probe)
{
    g_autofree char *excerpt = text_excerpt(probe->received->str, QUOTED_CHARACTERS);
    g_autofree char *failure =
        *excerpt ? g_strdup_printf("what answers is no SSH server; it says \"%s\"", excerpt)
                 : g_strdup("it accepts connections, but no SSH server greets");
    fail(probe, 0, failure);
}

static void read_greeting(Probe *probe)
{
    char buffer[1024];
    const ssize_t length = recv(probe->socket.fd, buffer, sizeof buffer, 0);
    if (length < 0 && errno == EAGAIN)
        return;
    if (length > 0)
        g_string_append_len(probe->received, buffer, length);

    if (g_str_has_prefix(probe->received->str, "SSH-") || strstr(probe->received->str, "\nSSH-"))
        succeed(probe);
    else if (length <= 0 || probe->received->len > MAX_GREETING_BYTES)
        fail_without_greeting(probe);
}

static void finish_connecting(Probe *probe)
{
    int problem = 0;
    getsockopt(probe->socket.fd, SOL_SOCKET, SO_ERROR, &problem, &(socklen_t){ sizeof problem });

    if (problem != 0) {
        fail(probe, problem, g_strerror(problem));
    } else if (probe->ssh) {
        probe->received = g_string_new(NULL);
        watch_start(&probe->socket, probe->socket.fd, G_IO_IN);
        timer_start(&probe->timer, SECONDS(GREETING_LIMIT_S));
    } else {
        succeed(probe);
    }
}

static void on_socket_ready(GIOCondition condition, void *data)
{
    Probe *probe = data;
    if (probe->received)
        read_greeting(probe);
    else
        finish_connecting(probe);
}

static int connect_to(int fd, const Address *address, uint16_t port)
{
    if (address->family == FAMILY_IPV4) {
        struct sockaddr_in peer = { .sin_family = AF_INET, .sin_port = htons(port) };
        memcpy(&peer.sin_addr, address->bytes, sizeof peer.sin_addr);
        return connect(fd, (struct sockaddr *)&peer, sizeof peer);
    }
    struct sockaddr_in6 peer = { .sin6_family = AF_INET6, .sin6_port = htons(port) };
    memcpy(&peer.sin6_addr, address->bytes, sizeof peer.sin6_addr);
    return connect(fd, (struct sockaddr *)&peer, sizeof peer);
}

static void begin_attempt(Probe *probe)
{
    const int family = probe->address.family == FAMILY_IPV4 ? AF_INET : AF_INET6;
    const int fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd >= 0)
        watch_start(&probe->socket, fd, G_IO_OUT);
    if (fd < 0 || (connect_to(fd, &probe->address, probe->port) < 0 && errno != EINPROGRESS)) {
        const int problem = errno;
        fail(probe, problem, g_strerror(problem));
        return;
    }
    timer_start(&probe->timer, SECONDS(CONNECT_LIMIT_S));
}

static void on_timer(void *data)
{
    Probe *probe = data;

    if (probe->socket.fd < 0)
        begin_attempt(probe);
    else if (probe->received)
        fail_without_greeting(probe);
    else
        fail(probe, ETIMEDOUT, "no answer");
}

Probe *probe_new(Loop *loop, const Address *address, uint16_t port, bool ssh, LoopFunc changed,
                 void *data)
{
    Probe *probe = g_new0(Probe, 1);
    probe->address = *address;
    probe->port = port;
    probe->ssh = ssh;
    probe->changed = changed;
    probe->data = data;
    watch_init(&probe->socket, loop, on_socket_ready, probe);
    timer_init(&probe->timer, loop, on_timer, probe);
    timer_start(&probe->timer, 0);
    return probe;
}

void probe_free(Probe *probe)
{
    end_attempt(probe);
    g_free(probe->failure);
    g_free(probe);
}

bool probe_is_open(const Probe *probe)
{
    return probe->open;
}

bool probe_has_tried(const Probe *probe)
{
    return probe->open || probe->failure;
}

static const char *advice(const Probe *probe, Reach reach)
{
    static const char *const by_reach[] = {
        [REACH_DIRECT] = " Check the guest's firewall, and the route from this host.",
        [REACH_USER_NAT] = " This host has no route to a guest behind user-mode NAT. Forward the "
                           "port, or use a bridge.",
        [REACH_REMOTE_NAT] = " This host has no route to a guest behind the hypervisor's NAT, "
                             "unless one was added. Run guestip on the hypervisor.",
        [REACH_MACVTAP] = " This host has no route to a guest on its own macvtap. Run guestip on "
                          "another machine, or give the VM a NIC on a bridge.",
    };
    const int problem = probe->failure_errno;

    if (*descriptor_advice(problem))
        return descriptor_advice(problem);
    if (probe->address.family == FAMILY_IPV6 && address_is_link_local(&probe->address))
        return " A link-local address does not say which link it is on. Ask for another.";
    if (reach == REACH_DIRECT && (problem == ENETUNREACH || problem == EHOSTUNREACH))
        return " This host has no route to the guest, or the guest does not use that address yet.";
    if (reach == REACH_DIRECT && probe->failure && (problem == 0 || problem == ECONNREFUSED))
        return " Check that the server is installed and started in the guest.";
    return by_reach[reach];
}

char *probe_explain(const Probe *probe, Reach reach)
{
    return g_strdup_printf("Port %u of %s: %s.%s", probe->port, address_text(&probe->address).text,
                           probe->failure ? probe->failure : "no answer yet", advice(probe, reach));
}
