/* The parser of a guest's ARP, DHCP and NDP frames, and the BPF filter that selects them for it. */
#include "frame-builder.h"
#include "values.h"

#include "wire/filter.h"
#include "wire/frame.h"

#include <sys/socket.h>
#include <unistd.h>

#define IPV4 "192.0.2.7"
#define IPV6 "2001:db8::7"

enum {
    DISCOVER = 1,
    OFFER = 2,
    REQUEST = 3,
    DECLINE = 4,
    ACK = 5,
    NAK = 6,
    RELEASE = 7,
    ECHO = 128,
    ROUTER_SOLICITATION = 133,
    SOLICITATION = 135,
    ADVERTISEMENT = 136,
};

typedef struct {
    const char *path;
    FrameDirection direction;
    FrameSpec frame;
    const char *address; /* NULL if the frame says nothing */
    FrameEventKind kind;
    bool filtered; /* the kernel keeps it out */
} FrameCase;

/* clang-format off */
static const FrameCase frame_cases[] = {
    { "/frames/arp/request", FROM_GUEST,
      { ARP_REQUEST, GUEST, .source = IPV4, .target = "192.0.2.1" }, IPV4, .kind = FRAME_ADDRESS_USED },
    { "/frames/arp/reply", FROM_GUEST,
      { ARP_REPLY, GUEST, .source = IPV4, .target = "192.0.2.1" }, IPV4, .kind = FRAME_ADDRESS_ANSWERED },
    { "/frames/arp/gratuitous-reply", FROM_GUEST,
      { ARP_REPLY, GUEST, .source = IPV4, .target = IPV4 }, IPV4, .kind = FRAME_ADDRESS_USED },
    { "/frames/arp/probe", FROM_GUEST, { ARP_REQUEST, GUEST, .target = IPV4 }, .address = NULL },
    { "/frames/arp/one-tag", FROM_GUEST,
      { ARP_REQUEST, GUEST, .tags = 1, .source = IPV4 }, IPV4, .kind = FRAME_ADDRESS_USED },
    { "/frames/arp/two-tags", FROM_GUEST,
      { ARP_REQUEST, GUEST, .tags = 2, .source = IPV4 }, IPV4, .kind = FRAME_ADDRESS_USED },
    { "/frames/arp/three-tags", FROM_GUEST,
      { ARP_REQUEST, GUEST, .tags = 3, .source = IPV4 }, .filtered = true },
    { "/frames/arp/container-in-the-guest", FROM_GUEST,
      { ARP_REQUEST, STRANGER, .source = IPV4, .about = STRANGER }, .filtered = true },
    { "/frames/arp/for-another-mac", FROM_GUEST,
      { ARP_REQUEST, GUEST, .source = IPV4, .about = STRANGER }, .address = NULL },
    { "/frames/arp/another-vm", TO_GUEST,
      { ARP_REQUEST, STRANGER, .source = IPV4 }, .filtered = true },
    { "/frames/arp/another-vm-with-our-mac", TO_GUEST,
      { ARP_REQUEST, GUEST, .source = IPV4 }, .address = NULL },

    { "/frames/dhcp/discover", FROM_GUEST,
      { DHCP, GUEST, .type = DISCOVER, .requested = IPV4 }, "0.0.0.0", .kind = FRAME_DHCP_REQUEST },
    { "/frames/dhcp/offer", TO_GUEST,
      { DHCP, STRANGER, .type = OFFER, .target = IPV4 }, .address = NULL },
    { "/frames/dhcp/request", FROM_GUEST,
      { DHCP, GUEST, .type = REQUEST, .requested = IPV4 }, IPV4, .kind = FRAME_DHCP_REQUEST },
    { "/frames/dhcp/renewal", FROM_GUEST,
      { DHCP, GUEST, .type = REQUEST, .source = IPV4 }, IPV4, .kind = FRAME_DHCP_REQUEST },
    { "/frames/dhcp/ack", TO_GUEST,
      { DHCP, STRANGER, .type = ACK, .target = IPV4 }, IPV4, .kind = FRAME_DHCP_ACK },
    { "/frames/dhcp/ack-with-tag-and-ip-options", TO_GUEST,
      { DHCP, STRANGER, .tags = 1, .type = ACK, .target = IPV4, .ip_options = true },
      IPV4, .kind = FRAME_DHCP_ACK },
    { "/frames/dhcp/ack-overloaded", TO_GUEST,
      { DHCP, STRANGER, .type = ACK, .target = IPV4, .overloaded = true },
      IPV4, .kind = FRAME_DHCP_ACK },
    { "/frames/dhcp/ack-of-inform", TO_GUEST,
      { DHCP, STRANGER, .type = ACK, .source = IPV4 }, .address = NULL },
    { "/frames/dhcp/ack-for-another", TO_GUEST,
      { DHCP, STRANGER, .type = ACK, .target = IPV4, .about = STRANGER }, .filtered = true },
    { "/frames/dhcp/ack-by-the-guest", FROM_GUEST,
      { DHCP, GUEST, .type = ACK, .target = IPV4 }, .address = NULL },
    { "/frames/dhcp/fragment", TO_GUEST,
      { DHCP, STRANGER, .type = ACK, .target = IPV4, .fragment = true }, .filtered = true },
    { "/frames/dhcp/nak", TO_GUEST,
      { DHCP, STRANGER, .type = NAK }, "0.0.0.0", .kind = FRAME_DHCP_NAK },
    { "/frames/dhcp/decline", FROM_GUEST,
      { DHCP, GUEST, .type = DECLINE, .requested = IPV4 }, IPV4, .kind = FRAME_DHCP_RELEASE },
    { "/frames/dhcp/release", FROM_GUEST,
      { DHCP, GUEST, .type = RELEASE, .source = IPV4 }, IPV4, .kind = FRAME_DHCP_RELEASE },
    { "/frames/dhcp/release-by-another", TO_GUEST,
      { DHCP, STRANGER, .type = RELEASE, .source = IPV4 }, .filtered = true },
    { "/frames/tcp", FROM_GUEST, { TCP, GUEST, .type = REQUEST }, .filtered = true },

    { "/frames/ndp/probe", FROM_GUEST,
      { NDP, GUEST, .type = SOLICITATION, .target = IPV6 }, IPV6, .kind = FRAME_DAD_PROBE },
    { "/frames/ndp/solicitation", FROM_GUEST,
      { NDP, GUEST, .tags = 1, .type = SOLICITATION, .source = IPV6, .target = "fe80::1" },
      IPV6, .kind = FRAME_ADDRESS_USED },
    { "/frames/ndp/advertisement", FROM_GUEST,
      { NDP, GUEST, .type = ADVERTISEMENT, .source = IPV6, .target = IPV6, .unicast = true },
      IPV6, .kind = FRAME_ADDRESS_USED },
    { "/frames/ndp/advertisement-from-another-address", FROM_GUEST,
      { NDP, GUEST, .type = ADVERTISEMENT, .source = "fe80::7", .target = IPV6 },
      IPV6, .kind = FRAME_ADDRESS_ANSWERED },
    { "/frames/ndp/router-solicitation", FROM_GUEST,
      { NDP, GUEST, .type = ROUTER_SOLICITATION, .source = "fe80::7" },
      "fe80::7", .kind = FRAME_ADDRESS_USED },
    { "/frames/ndp/router-solicitation-from-nobody", FROM_GUEST,
      { NDP, GUEST, .type = ROUTER_SOLICITATION }, .address = NULL },
    { "/frames/ndp/objection", TO_GUEST,
      { NDP, STRANGER, .type = ADVERTISEMENT, .source = IPV6, .target = IPV6 },
      IPV6, .kind = FRAME_DAD_CONFLICT },
    { "/frames/ndp/rival-probe", TO_GUEST,
      { NDP, STRANGER, .type = SOLICITATION, .target = IPV6 }, IPV6, .kind = FRAME_DAD_CONFLICT },
    { "/frames/ndp/own-probe-echoed", TO_GUEST,
      { NDP, GUEST, .type = SOLICITATION, .target = IPV6 }, .address = NULL },
    { "/frames/ndp/solicitation-by-another", TO_GUEST,
      { NDP, STRANGER, .type = SOLICITATION, .source = "fe80::1", .target = IPV6 },
      .filtered = true },
    { "/frames/ndp/routed", FROM_GUEST,
      { NDP, GUEST, .type = SOLICITATION, .target = IPV6, .routed = true }, .address = NULL },
    { "/frames/ping", FROM_GUEST, { NDP, GUEST, .type = ECHO, .source = IPV6 }, .filtered = true },
};
/* clang-format on */

/* The kernel runs a filter on any datagram socket, which needs no privilege. */
static bool passes_filter(const GByteArray *frame)
{
    const Mac guest = mac_of(GUEST);
    int ends[2];
    char first = 0;

    g_assert_no_errno(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends));
    g_assert_true(filter_attach_for_nic(ends[1], &guest));
    g_assert_no_errno((int)send(ends[0], frame->data, frame->len, 0));

    const bool passed = recv(ends[1], &first, 1, MSG_TRUNC) == (ssize_t)frame->len;
    close(ends[0]);
    close(ends[1]);
    return passed;
}

/* Parses a copy of the frame's first `size` bytes, so that ASan sees any read past them. */
static bool read_copy(const GByteArray *frame, size_t size, FrameDirection direction,
                      FrameEvent *event)
{
    const Mac guest = mac_of(GUEST);
    g_autofree void *copy = g_memdup2(frame->data, size);

    return frame_read(copy, size, &guest, direction, event);
}

static void test_frame(const void *data)
{
    const FrameCase *row = data;
    g_autoptr(GByteArray) frame = frame_build(&row->frame);
    FrameEvent event;

    g_assert_cmpint(passes_filter(frame), ==, !row->filtered);
    g_assert_cmpint(read_copy(frame, frame->len, row->direction, &event), ==, !!row->address);
    if (row->address) {
        g_assert_cmpstr(address_text(&event.address).text, ==, row->address);
        g_assert_cmpint(event.kind, ==, row->kind);
    }

    for (size_t size = 0; size < frame->len; size++)
        g_assert_false(read_copy(frame, size, row->direction, &event));
}

static void test_grant_details(void)
{
    const FrameSpec ack = { DHCP, STRANGER, .type = ACK, .target = IPV4 };
    g_autoptr(GByteArray) frame = frame_build(&ack);
    FrameEvent event;

    g_assert_true(read_copy(frame, frame->len, TO_GUEST, &event));
    g_assert_cmpint(event.address.prefix, ==, 22);
    g_assert_cmpuint(event.lease_time, ==, 3600);
    g_assert_cmphex(event.transaction, ==, TRANSACTION);
}

static bool gives_address(FrameEventKind kind)
{
    return kind == FRAME_ADDRESS_USED || kind == FRAME_ADDRESS_ANSWERED ||
           kind == FRAME_DAD_PROBE || kind == FRAME_DHCP_ACK;
}

static void test_damaged_frames(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned n_read = 0;

    for (unsigned round = 0; round < 30000; round++) {
        const FrameCase *row = &frame_cases[round % G_N_ELEMENTS(frame_cases)];
        g_autoptr(GByteArray) frame = frame_build(&row->frame);
        const FrameDirection direction = g_rand_boolean(random) ? FROM_GUEST : TO_GUEST;
        FrameEvent event;

        for (int i = g_rand_int_range(random, 1, 6); i > 0; i--)
            frame->data[g_rand_int_range(random, 0, (int)frame->len)] = g_rand_int(random);
        if (!read_copy(frame, frame->len, direction, &event) || !gives_address(event.kind))
            continue;

        n_read++;
        g_assert_null(address_unusable_kind(&event.address));
        g_assert_cmpint(direction == TO_GUEST, ==, event.kind == FRAME_DHCP_ACK);
        g_assert_true(passes_filter(frame));
    }
    g_assert_cmpuint(n_read, >, 1000);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(frame_cases, test_frame);
    g_test_add_func("/frames/dhcp/grant-details", test_grant_details);
    g_test_add_func("/frames/damaged", test_damaged_frames);
    return g_test_run();
}
