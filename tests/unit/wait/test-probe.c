/* Trying a port, on a listener of the test's own. */
#include "support.h"
#include "wait/probe.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

static int listen_on_loopback(uint16_t *port)
{
    struct sockaddr_in place = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
    const int fd = socket(AF_INET, SOCK_STREAM, 0);

    g_assert_no_errno(bind(fd, (struct sockaddr *)&place, sizeof place));
    g_assert_no_errno(listen(fd, 8));
    g_assert_no_errno(getsockname(fd, (struct sockaddr *)&place, &(socklen_t){ sizeof place }));
    *port = ntohs(place.sin_port);
    return fd;
}

static void note_change(void *changed)
{
    *(bool *)changed = true;
}

/* The clock is fake, but the socket is not. */
static void await_change(Loop *loop, int64_t pause, bool *changed)
{
    *changed = false;
    loop_advance(loop, pause);
    while (!*changed)
        g_main_context_iteration(loop_context(loop), true);
}

static void test_notices_a_port_closing(void)
{
    const Address loopback = { FAMILY_IPV4, PREFIX_UNKNOWN, { 127, 0, 0, 1 } };
    uint16_t port = 0;
    bool changed = false;
    const int listener = listen_on_loopback(&port);
    Loop *loop = loop_new_with_fake_clock();
    Probe *probe = probe_new(loop, &loopback, port, false, note_change, &changed);

    await_change(loop, 0, &changed);
    g_assert_true(probe_is_open(probe));

    shutdown(listener, SHUT_RDWR);
    await_change(loop, SECONDS(10), &changed);
    g_assert_false(probe_is_open(probe));

    probe_free(probe);
    loop_free(loop);
    close(listener);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/closing", test_notices_a_port_closing);
    return g_test_run();
}
