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

/* One direction of the connection. It reads again only when it has written all that it read
 * before, which lies in the buffer from start to end. */
typedef struct {
    int from;
    int to;
    bool has_ended;
    size_t start;
    size_t end;
    char buffer[BUFFER_BYTES];
} Direction;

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

static struct pollfd poll_entry_for(const Direction *direction)
{
    if (direction->start < direction->end)
        return (struct pollfd){ .fd = direction->to, .events = POLLOUT };
    return (struct pollfd){ .fd = direction->has_ended ? -1 : direction->from, .events = POLLIN };
}

/* Writing must never block, because the other side may be waiting for us to read first. A pipe
 * that poll() calls writable takes PIPE_BUF bytes without blocking. */
static ssize_t write_some(const Direction *direction)
{
    const char *bytes = direction->buffer + direction->start;
    const size_t size = direction->end - direction->start;

    return direction->to == STDOUT_FILENO
               ? write(direction->to, bytes, MIN(size, PIPE_BUF))
               : send(direction->to, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* Reads or writes once. Returns false, with errno set, if that failed. */
static bool advance(Direction *direction)
{
    const bool writes = direction->start < direction->end;
    const ssize_t size =
        writes ? write_some(direction) : read(direction->from, direction->buffer, BUFFER_BYTES);

    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return true;
    if (writes && size >= 0) {
        direction->start += (size_t)size;
        return true;
    }
    direction->start = 0;
    direction->end = (size_t)MAX(size, 0);
    direction->has_ended = size <= 0;
    return size >= 0;
}

/* Copies bytes both ways until the guest hangs up. The end of standard input does not end it,
 * since the guest's answer may be yet to come. Returns false, with errno set, on an error. */
static bool relay(int socket)
{
    g_autofree Direction *to_guest = g_new0(Direction, 1);
    g_autofree Direction *from_guest = g_new0(Direction, 1);

    to_guest->from = STDIN_FILENO;
    to_guest->to = from_guest->from = socket;
    from_guest->to = STDOUT_FILENO;
    while (!from_guest->has_ended) {
        struct pollfd fds[] = { poll_entry_for(to_guest), poll_entry_for(from_guest) };
        if (poll(fds, G_N_ELEMENTS(fds), -1) < 0 && errno != EINTR)
            return false;
        if (fds[1].revents && !advance(from_guest))
            return false;
        if (fds[0].revents && (!advance(to_guest) || to_guest->has_ended))
            shutdown(socket, SHUT_WR);
    }
    return true;
}

static int connect_and_relay(const GuestipResult *result)
{
    const char *address = guestip_result_get_connect_address(result);
    const uint16_t port = guestip_result_get_connect_port(result);

    print_live_lines(NULL);
    process_release_signals();

    /* TCP_NODELAY sends each keystroke of an ssh session at once. */
    const int socket = connect_to(address, port);
    if (socket >= 0)
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));

    const bool went_well = socket >= 0 && relay(socket);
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
    const int status = wait_for_one_vm(invocation, cancel, &result);
    if (!result)
        return status;

    const char *const *tunnel = guestip_result_get_tunnel_command(result);
    return tunnel ? exec_program(tunnel) : connect_and_relay(result);
}
