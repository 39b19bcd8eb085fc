/* guestip connect: waits for a VM, and then joins standard input and output to one of its ports. */
#include "cli/connect-command.h"

#include "cli/exec.h"
#include "cli/exit-status.h"
#include "cli/print.h"
#include "cli/process.h"
#include "cli/wait-command.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 64 * 1024
};

/* One direction of the connection. It reads again only when all has been written. */
typedef struct {
    int from;
    int to;
    bool has_ended;
    size_t start;
    size_t end;
    char buffer[BUFFER_BYTES];
} Flow;

/* Returns the socket, or -1 with errno set. */
static int connect_to(const char *address, uint16_t port)
{
    const struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM };
    g_autofree char *service = g_strdup_printf("%u", port);
    struct addrinfo *peer = NULL;

    if (getaddrinfo(address, service, &hints, &peer) != 0) {
        errno = EAFNOSUPPORT;
        return -1;
    }

    const int fd = socket(peer->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int problem = fd < 0 || connect(fd, peer->ai_addr, peer->ai_addrlen) < 0 ? errno : 0;
    freeaddrinfo(peer);
    if (problem == 0)
        return fd;

    if (fd >= 0)
        close(fd);
    errno = problem;
    return -1;
}

static struct pollfd awaited_by(const Flow *flow)
{
    if (flow->start < flow->end)
        return (struct pollfd){ .fd = flow->to, .events = POLLOUT };
    return (struct pollfd){ .fd = flow->has_ended ? -1 : flow->from, .events = POLLIN };
}

/* Writing must never block, since the reader may first want us to take what it has sent. A pipe
 * that is writable takes PIPE_BUF bytes at once. */
static ssize_t write_some(const Flow *flow)
{
    const char *bytes = flow->buffer + flow->start;
    const size_t size = flow->end - flow->start;

    return flow->to == STDOUT_FILENO ? write(flow->to, bytes, MIN(size, PIPE_BUF))
                                     : send(flow->to, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* Reads or writes once. Returns false, with errno set, if that ended the flow with an error. */
static bool advance(Flow *flow)
{
    const bool writes = flow->start < flow->end;
    const ssize_t size = writes ? write_some(flow) : read(flow->from, flow->buffer, BUFFER_BYTES);

    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return true;
    if (writes && size >= 0) {
        flow->start += (size_t)size;
        return true;
    }
    flow->start = 0;
    flow->end = (size_t)MAX(size, 0);
    flow->has_ended = size <= 0;
    return size >= 0;
}

/* It ends when the guest hangs up. The end of standard input is only passed on, since the answer
 * may be yet to come. */
static bool carry(int socket)
{
    g_autofree Flow *up = g_new0(Flow, 1);
    g_autofree Flow *down = g_new0(Flow, 1);

    up->from = STDIN_FILENO;
    up->to = down->from = socket;
    down->to = STDOUT_FILENO;
    while (!down->has_ended) {
        struct pollfd fds[] = { awaited_by(up), awaited_by(down) };
        if (poll(fds, G_N_ELEMENTS(fds), -1) < 0 && errno != EINTR)
            return false;
        if (fds[1].revents && !advance(down))
            return false;
        if (fds[0].revents && (!advance(up) || up->has_ended))
            shutdown(socket, SHUT_WR);
    }
    return true;
}

static int join(const GuestipResult *result)
{
    const char *address = guestip_result_get_connect_address(result);
    const uint16_t port = guestip_result_get_connect_port(result);

    print_transient(NULL);
    process_release_signals();

    /* Keystrokes must not wait for more to come. */
    const int socket = connect_to(address, port);
    if (socket >= 0)
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));

    const bool went_well = socket >= 0 && carry(socket);
    if (!went_well)
        print_message("the connection to port %u of %s failed: %s", port, address,
                      g_strerror(errno));
    if (socket >= 0)
        close(socket);
    return went_well ? EXIT_READY : EXIT_FAILED;
}

int connect_command(const Invocation *invocation, GuestipCancel *cancel)
{
    g_autoptr(GuestipResult) result = NULL;
    const int status = run_for_one_vm(invocation, cancel, &result);
    if (!result)
        return status;

    const char *const *tunnel = guestip_result_get_tunnel_command(result);
    return tunnel ? exec_program(tunnel) : join(result);
}
