/* The probe that checks whether a guest's TCP port is open. A socket on loopback plays the guest.
 */
#include "engine/probe-target.h"
#include "support.h"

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

/* Advances the fake clock, and then waits in real time until the probe reports a change. */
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
    PortProbe *probe = port_probe_new(loop, &(ProbeTarget){ .address = loopback, .port = port },
                                      note_change, &changed);

    await_change(loop, 0, &changed);
    g_assert_true(port_probe_is_open(probe));

    shutdown(listener, SHUT_RDWR);
    await_change(loop, SECONDS(10), &changed);
    g_assert_false(port_probe_is_open(probe));

    port_probe_free(probe);
    loop_free(loop);
    close(listener);
}

/* Accepts the probe's connection, and lets the probe see that it has connected. */
static int accept_probe(Loop *loop, int listener, int64_t pause)
{
    loop_advance(loop, pause);
    const int fd = accept(listener, NULL, NULL);
    while (g_main_context_iteration(loop_context(loop), false))
        continue;
    return fd;
}

static void test_forward_counts_once_the_guest_accepts(void)
{
    ProbeTarget target = { must_parse_address("127.0.0.1"), .forwarded = true };
    bool changed = false;
    const int listener = listen_on_loopback(&target.port);
    Loop *loop = loop_new_with_fake_clock();
    PortProbe *probe = port_probe_new(loop, &target, note_change, &changed);

    close(accept_probe(loop, listener, 0));
    while (!changed)
        g_main_context_iteration(loop_context(loop), true);
    g_assert_false(port_probe_is_open(probe));

    const int fd = accept_probe(loop, listener, SECONDS(1));
    await_change(loop, SECONDS(1), &changed);
    g_assert_true(port_probe_is_open(probe));

    port_probe_free(probe);
    loop_free(loop);
    close(fd);
    close(listener);
}

typedef struct {
    const char *path;
    uint16_t port;
    const char *target; /* NULL if nothing may be connected to */
} ForwardCase;

static const ForwardCase forward_cases[] = {
    { "/user-nat/guests-port", 22, "127.0.0.2:2022" },
    { "/user-nat/hosts-port", 2022, "127.0.0.2:2022" },
    { "/user-nat/range", 89, "127.0.0.1:8089" },
    { "/user-nat/past-the-range", 90, NULL },
    { "/user-nat/excluded", 85, NULL },
};

static void test_forward(const void *data)
{
    const ForwardCase *row = data;
    const PortForward forwards[] = {
        { must_parse_address("127.0.0.2"), 2022, 22, 1 },
        { .host_port = 8080, .guest_port = 80, .n_ports = 10 },
        { .host_port = 8085, .guest_port = 0, .n_ports = 1 },
    };
    g_autoptr(Criteria) criteria = criteria_new();
    g_autoptr(Observation) machine = machine_from_text("0 " MAC_A " user-nat");
    g_autoptr(Observation) agent = interfaces_from_text("eth0 " MAC_A " 203.0.113.250");
    g_array_append_vals(((Nic *)machine->nics->pdata[0])->forwards, forwards,
                        G_N_ELEMENTS(forwards));

    const Evidence evidence = { .looks = {
                                    [TOPIC_MACHINE].seen = machine, [TOPIC_AGENT].seen = agent } };
    Guest *guest = guest_new(criteria, &evidence);
    const GuestAddress *address = guest_nic(guest, 0)->candidates->pdata[0];
    ProbeTarget target = { .address = address->address, .port = row->port };
    g_autofree char *found =
        probe_target_find(guest, address, &target)
            ? g_strdup_printf("%s:%u", address_text(&target.address).text, target.port)
            : NULL;

    g_assert_cmpstr(found, ==, row->target);
    guest_free(guest);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/closing", test_notices_a_port_closing);
    g_test_add_func("/forwarded", test_forward_counts_once_the_guest_accepts);
    ADD_CASES(forward_cases, test_forward);
    return g_test_run();
}
