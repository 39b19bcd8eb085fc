/* Frames for tests, written byte by byte from the RFCs. */
#include "frame-builder.h"

#include "values.h"

static void put_number(GByteArray *out, uint32_t number, int size)
{
    while (size-- > 0) {
        const uint8_t byte = number >> (8 * size);
        g_byte_array_append(out, &byte, 1);
    }
}

static void pad_to(GByteArray *out, size_t size)
{
    while (out->len < size)
        put_number(out, 0, 1);
}

static void put_mac(GByteArray *out, const char *text)
{
    const Mac mac = mac_of(text ? text : GUEST);
    g_byte_array_append(out, mac.bytes, sizeof mac.bytes);
}

static void put_address(GByteArray *out, const char *text, unsigned size)
{
    const Address address = text ? address_of(text) : (Address){ 0 };
    g_byte_array_append(out, address.bytes, size);
}

static void put_arp(GByteArray *out, const FrameSpec *spec)
{
    put_number(out, 0x0806, 2);
    put_number(out, 0x00010800, 4);
    put_number(out, 0x0604, 2);
    put_number(out, spec->kind == ARP_REQUEST ? 1 : 2, 2);
    put_mac(out, spec->about);
    put_address(out, spec->source, 4);
    put_mac(out, "0:0:0:0:0:0");
    put_address(out, spec->target, 4);
}

static void put_dhcp_options(GByteArray *out, const FrameSpec *spec)
{
    put_number(out, 0, 1);
    put_number(out, 0x350100 | spec->type, 3);
    put_number(out, 0x0c026869, 4); /* a host name */
    put_number(out, 0x0104, 2);
    put_address(out, "255.255.252.0", 4);
    put_number(out, 0x3304, 2);
    put_number(out, 3600, 4);
    if (spec->requested) {
        put_number(out, 0x3204, 2);
        put_address(out, spec->requested, 4);
    }
    put_number(out, 255, 1);
}

static bool is_reply(const FrameSpec *spec)
{
    return spec->type == 2 || spec->type == 5 || spec->type == 6;
}

static GByteArray *build_dhcp_message(const FrameSpec *spec)
{
    GByteArray *out = g_byte_array_new();

    put_number(out, is_reply(spec) ? 0x02010600 : 0x01010600, 4);
    put_number(out, TRANSACTION, 4);
    pad_to(out, 12);
    put_address(out, spec->source, 4);
    put_address(out, spec->target, 4);
    pad_to(out, 28);
    put_mac(out, spec->about);
    pad_to(out, 108);
    if (spec->overloaded)
        put_dhcp_options(out, spec);
    pad_to(out, 236);
    put_number(out, 0x63825363, 4);
    if (spec->overloaded)
        put_number(out, 0x340101ff, 4);
    else
        put_dhcp_options(out, spec);
    return out;
}

static void put_ipv4(GByteArray *out, const FrameSpec *spec)
{
    g_autoptr(GByteArray) message = build_dhcp_message(spec);
    const unsigned header_size = spec->ip_options ? 24 : 20;

    put_number(out, 0x0800, 2);
    const size_t start = out->len;
    put_number(out, 0x40 | header_size / 4, 1);
    put_number(out, header_size + 8 + message->len, 3);
    put_number(out, spec->fragment ? 0x2000 : 0x4000, 4);
    put_number(out, spec->kind == TCP ? 0x4006 : 0x4011, 2);
    pad_to(out, start + header_size);

    put_number(out, is_reply(spec) ? 67 << 16 | 68 : 68 << 16 | 67, 4);
    put_number(out, (8 + message->len) << 16, 4);
    g_byte_array_append(out, message->data, message->len);
}

static void put_ndp(GByteArray *out, const FrameSpec *spec)
{
    put_number(out, 0x86dd, 2);
    put_number(out, 0x60000000, 4);
    put_number(out, spec->target ? 24 : 8, 2);
    put_number(out, 58, 1);
    put_number(out, spec->routed ? 254 : 255, 1);
    put_address(out, spec->source, 16);
    put_address(out, spec->unicast ? "fe80::2" : "ff02::1", 16);
    put_number(out, (uint32_t)spec->type << 24, 4);
    put_number(out, 0, 4);
    if (spec->target)
        put_address(out, spec->target, 16);
}

GByteArray *frame_build(const FrameSpec *spec)
{
    GByteArray *out = g_byte_array_new();

    put_mac(out, spec->unicast ? GUEST : "ff:ff:ff:ff:ff:ff");
    put_mac(out, spec->sender);
    for (int i = spec->tags; i > 0; i--)
        put_number(out, i == 2 ? 0x88a80007 : 0x81000007, 4);

    if (spec->kind == NDP)
        put_ndp(out, spec);
    else if (spec->kind == DHCP || spec->kind == TCP)
        put_ipv4(out, spec);
    else
        put_arp(out, spec);
    return out;
}
