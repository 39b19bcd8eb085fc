/* Trying one TCP port of a guest. It is tried often until it is open, and then now and then, since
 * it may close again. */
#include "engine/port-probe.h"

#include "engine/host-address.h"
#include "hypervisors/backend.h"
#include "util/text.h"

#include <errno.h>
#include <string.h>

enum {
    /* The kernel waits ever longer between SYNs, so a fresh attempt gets through sooner. */
    CONNECT_LIMIT_S = 2,
    FIRST_GREETING_LIMIT_S = 5,
    /* A proxy on this host passes the guest's refusal on well within this time. */
    FORWARD_LIMIT_MS = 500,
    REFUSED_PAUSE_MS = 50,
    /* The hypervisor's host has its own limit for connecting, and we may have to log in there
     * first. */
    RELAY_LIMIT_S = 15,
    /* The pause is longer through a relay, since each attempt starts processes on that host. */
    RELAYED_PAUSE_MS = 200,
    /* The pause after a connection that was accepted but brought no greeting. A server logs each
     * connection, and may penalise a client for making many. */
    ACCEPTED_PAUSE_MS = 1000,
    OPEN_PAUSE_S = 10,
    /* RFC 4253 lets a server send other lines before its greeting. */
    MAX_GREETING_BYTES = 8192,
    QUOTED_CHARACTERS = 40,
};

/* One connection to the port. */
typedef struct {
    PortProbe *probe;
    Watch socket;
    GString *received; /* NULL until it has connected */
} Attempt;

struct PortProbe {
    ProbeTarget target;
    LoopFunc changed;
    void *data;

    /* If a connection stays silent, the server may be slow to greet, or the connection may have
     * died unnoticed. To cover both, the first silent one is kept for as long as it lasts, while
     * new ones are made and get ever more time. */
    Attempt *latest; /* NULL during a pause */
    Attempt *kept;   /* NULL if none has stayed silent */
    int64_t greeting_limit;
    Timer timer; /* the latest attempt's limit, or the pause */

    bool is_relayed; /* the latest attempt goes, or went, through the relay */
    bool open;
    bool has_tried;
    char *failure;
    int failure_errno;
};

static void attempt_free(Attempt *attempt)
{
    watch_close(&attempt->socket);
    if (attempt->received)
        g_string_free(attempt->received, true);
    g_free(attempt);
}

static void end_attempts(PortProbe *probe)
{
    g_clear_pointer(&probe->latest, attempt_free);
    g_clear_pointer(&probe->kept, attempt_free);
}

static void succeed(PortProbe *probe)
{
    const bool is_news = !probe->open;

    end_attempts(probe);
    probe->open = true;
    probe->has_tried = true;
    g_clear_pointer(&probe->failure, g_free);
    timer_start(&probe->timer, SECONDS(OPEN_PAUSE_S));
    if (is_news)
        probe->changed(probe->data);
}

/* Records a failure, ends the latest attempt unless it has been kept, and starts the pause. */
static void fail(PortProbe *probe, int errno_value, const char *failure)
{
    const bool was_accepted = !probe->latest || probe->latest->received;
    const int refused_pause_ms = probe->is_relayed ? RELAYED_PAUSE_MS : REFUSED_PAUSE_MS;
    const bool is_news =
        was_accepted || !probe->has_tried || g_strcmp0(failure, probe->failure) != 0;

    g_clear_pointer(&probe->latest, attempt_free);
    g_free(probe->failure);
    probe->failure = g_strdup(failure);
    probe->failure_errno = errno_value;
    probe->open = false;
    probe->has_tried = true;
    timer_start(&probe->timer, MILLISECONDS(was_accepted ? ACCEPTED_PAUSE_MS : refused_pause_ms));
    if (is_news)
        probe->changed(probe->data);
}

static char *describe_lack_of_greeting(const Attempt *attempt)
{
    g_autofree char *excerpt = text_excerpt(attempt->received->str, QUOTED_CHARACTERS);

    if (*excerpt)
        return g_strdup_printf("what answers is no SSH server; it says \"%s\"", excerpt);
    if (attempt->probe->target.forwarded)
        return g_strdup("it is forwarded, but no server in the guest answers");
    return g_strdup("it accepts connections, but no SSH server greets");
}

static void give_up_on_greeting(Attempt *attempt)
{
    PortProbe *probe = attempt->probe;

    if (attempt == probe->kept) {
        g_clear_pointer(&probe->kept, attempt_free);
        probe->changed(probe->data);
        return;
    }
    g_autofree char *failure = describe_lack_of_greeting(attempt);
    fail(probe, 0, failure);
}

static void outwait_greeting(PortProbe *probe)
{
    g_autofree char *failure = describe_lack_of_greeting(probe->latest);

    if (probe->kept)
        probe->greeting_limit *= 2;
    else
        probe->kept = g_steal_pointer(&probe->latest);
    fail(probe, 0, failure);
}

static bool is_greeting(const PortProbe *probe, const GString *received)
{
    if (!probe->target.ssh)
        return received->len > 0;
    return g_str_has_prefix(received->str, "SSH-") || strstr(received->str, "\nSSH-");
}

static void read_greeting(Attempt *attempt)
{
    char buffer[1024];
    const ssize_t length = recv(attempt->socket.fd, buffer, sizeof buffer, 0);
    if (length < 0 && errno == EAGAIN)
        return;
    if (length > 0)
        g_string_append_len(attempt->received, buffer, length);

    if (is_greeting(attempt->probe, attempt->received))
        succeed(attempt->probe);
    else if (length <= 0 || attempt->received->len > MAX_GREETING_BYTES)
        give_up_on_greeting(attempt);
}

/* Returns 0 if the connection was accepted, an errno if it was not, and -1 if the relay has ended
 * without telling. */
static int connection_outcome(const PortProbe *probe, int fd)
{
    guint8 relayed = 0;
    int problem = 0;

    if (probe->is_relayed)
        return recv(fd, &relayed, 1, 0) == 1 ? relayed : -1;
    getsockopt(fd, SOL_SOCKET, SO_ERROR, &problem, &(socklen_t){ sizeof problem });
    return problem;
}

/* Losing the relay says nothing about the port, so it is not recorded as a failure. If the
 * hypervisor's host gives us no shell, the next attempt connects from this host. */
static void note_lost_relay(PortProbe *probe)
{
    g_clear_pointer(&probe->latest, attempt_free);
    timer_start(&probe->timer, MILLISECONDS(RELAYED_PAUSE_MS));
}

static void finish_connecting(Attempt *attempt)
{
    PortProbe *probe = attempt->probe;
    const int fd = attempt->socket.fd;
    const int problem = connection_outcome(probe, fd);

    if (problem < 0) {
        note_lost_relay(probe);
    } else if (problem != 0) {
        fail(probe, problem, problem == ETIMEDOUT ? "no answer" : g_strerror(problem));
    } else if (probe->target.ssh || probe->target.forwarded) {
        attempt->received = g_string_new(NULL);
        watch_start(&attempt->socket, fd, G_IO_IN);
        timer_start(&probe->timer,
                    probe->target.ssh ? probe->greeting_limit : MILLISECONDS(FORWARD_LIMIT_MS));
    } else {
        succeed(probe);
    }
}

static void on_socket_ready(GIOCondition condition, void *data)
{
    Attempt *attempt = data;
    if (attempt->received)
        read_greeting(attempt);
    else
        finish_connecting(attempt);
}

static void connect_directly(PortProbe *probe)
{
    Attempt *attempt = probe->latest;
    struct sockaddr_storage peer;
    const socklen_t length = address_to_socket(&probe->target.address, probe->target.port, &peer);
    const int fd = socket(peer.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd >= 0)
        watch_start(&attempt->socket, fd, G_IO_OUT);
    if (fd < 0 || (connect(fd, (struct sockaddr *)&peer, length) < 0 && errno != EINPROGRESS)) {
        const int problem = errno;
        fail(probe, problem, g_strerror(problem));
        return;
    }
    timer_start(&probe->timer, SECONDS(CONNECT_LIMIT_S));
}

static void begin_attempt(PortProbe *probe)
{
    Attempt *attempt = g_new0(Attempt, 1);
    attempt->probe = probe;
    watch_init(&attempt->socket, probe->timer.loop, on_socket_ready, attempt);
    probe->latest = attempt;

    const ProbeTarget *target = &probe->target;
    const int relay =
        target->relay ? observer_relay(target->relay, &target->address, target->port, target->ssh)
                      : -1;
    probe->is_relayed = relay >= 0;

    if (probe->is_relayed) {
        watch_start(&attempt->socket, relay, G_IO_IN);
        timer_start(&probe->timer, SECONDS(RELAY_LIMIT_S));
    } else if (target->relay && host_has_address(&target->address)) {
        fail(probe, ENETUNREACH, "not tried, as this host has it too");
    } else {
        connect_directly(probe);
    }
}

static void on_timer(void *data)
{
    PortProbe *probe = data;

    if (!probe->latest)
        begin_attempt(probe);
    else if (!probe->latest->received)
        fail(probe, ETIMEDOUT, "no answer");
    else if (probe->target.ssh)
        outwait_greeting(probe);
    else
        succeed(probe); /* The proxy has not hung up, so the guest has accepted too. */
}

PortProbe *port_probe_new(Loop *loop, const ProbeTarget *target, LoopFunc changed, void *data)
{
    PortProbe *probe = g_new0(PortProbe, 1);
    probe->target = *target;
    probe->changed = changed;
    probe->data = data;
    probe->greeting_limit = SECONDS(FIRST_GREETING_LIMIT_S);
    timer_init(&probe->timer, loop, on_timer, probe);
    timer_start(&probe->timer, 0);
    return probe;
}

void port_probe_free(PortProbe *probe)
{
    end_attempts(probe);
    timer_stop(&probe->timer);
    g_free(probe->failure);
    g_free(probe);
}

void port_probe_start_again(PortProbe *probe)
{
    probe->has_tried = false;
    if (probe->latest && probe->latest->received)
        return;

    g_clear_pointer(&probe->latest, attempt_free);
    timer_start(&probe->timer, 0);
}

const ProbeTarget *port_probe_target(const PortProbe *probe)
{
    return &probe->target;
}

bool port_probe_is_open(const PortProbe *probe)
{
    return probe->open;
}

bool port_probe_has_tried(const PortProbe *probe)
{
    return probe->has_tried;
}

static bool is_silent(const Attempt *attempt)
{
    return attempt && attempt->received && attempt->received->len == 0;
}

bool port_probe_awaits_greeting(const PortProbe *probe)
{
    return is_silent(probe->kept);
}

const char *port_probe_describe(const PortProbe *probe)
{
    if (probe->open)
        return "open";
    if (probe->failure)
        return probe->failure;
    return is_silent(probe->latest) ? "connected, but no greeting yet" : "no answer yet";
}

const char *port_probe_advice(const PortProbe *probe, Reach reach)
{
    static const char *const by_reach[] = {
        [REACH_DIRECT] = " Check the guest's firewall, and the route from this host.",
        [REACH_USER_NAT] = " This host has no route to a guest behind user-mode NAT. Forward the "
                           "port, or use a bridge.",
        [REACH_REMOTE_NAT] = " This host has no route to a guest behind the hypervisor's NAT, "
                             "unless one was added. Use a qemu+ssh:// URI with an account that "
                             "may run bash there, or run guestip on the hypervisor.",
        [REACH_MACVTAP] = " This host has no route to a guest on its own macvtap. Run guestip on "
                          "another machine, or give the VM a NIC on a bridge.",
    };
    if (!probe)
        return by_reach[reach];

    const Address *address = &probe->target.address;
    const int problem = probe->failure_errno;
    if (probe->target.forwarded)
        reach = REACH_DIRECT;

    if (*descriptor_advice(problem))
        return descriptor_advice(problem);
    if (address->family == FAMILY_IPV6 && address_is_link_local(address))
        return " A link-local address does not say which link it is on. Ask for another.";
    if (probe->is_relayed)
        return problem == 0 || problem == ECONNREFUSED
                   ? " It was tried from the hypervisor's host. Check that the server is installed "
                     "and started in the guest."
                   : " It was tried from the hypervisor's host. Check the guest's firewall.";
    if (reach == REACH_DIRECT && (problem == ENETUNREACH || problem == EHOSTUNREACH))
        return " This host has no route to the guest, or the guest does not use that address yet.";
    if (reach == REACH_DIRECT && probe->failure && (problem == 0 || problem == ECONNREFUSED))
        return " Check that the server is installed and started in the guest.";
    return by_reach[reach];
}
