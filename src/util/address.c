/* IP addresses and networks, as plain values. */
#include "util/address.h"

#include <arpa/inet.h>
#include <string.h>

static const Address link_local_networks[] = {
    { FAMILY_IPV4, 16, { 169, 254 } },
    { FAMILY_IPV6, 10, { 0xfe, 0x80 } },
};

static const struct {
    Address network;
    const char *kind;
} unusable_networks[] = {
    { { FAMILY_IPV4, 8, { 0 } }, "unspecified" },
    { { FAMILY_IPV4, 8, { 127 } }, "loopback" },
    { { FAMILY_IPV4, 4, { 224 } }, "multicast" },
    { { FAMILY_IPV4, 32, { 255, 255, 255, 255 } }, "broadcast" },
    { { FAMILY_IPV6, 128, { 0 } }, "unspecified" },
    { { FAMILY_IPV6, 128, { [15] = 1 } }, "loopback" },
    { { FAMILY_IPV6, 96, { [10] = 0xff, 0xff } }, "IPv4-mapped" },
    { { FAMILY_IPV6, 8, { 0xff } }, "multicast" },
};

static int socket_family(Family family)
{
    return family == FAMILY_IPV4 ? AF_INET : AF_INET6;
}

bool address_parse(const char *text, Address *address)
{
    char bare[ADDRESS_TEXT_SIZE] = "";
    const size_t length = strcspn(text, "%/");
    if (length >= sizeof bare)
        return false;
    memcpy(bare, text, length);

    Address parsed = { strchr(bare, ':') ? FAMILY_IPV6 : FAMILY_IPV4, PREFIX_UNKNOWN, { 0 } };
    if (inet_pton(socket_family(parsed.family), bare, parsed.bytes) != 1)
        return false;

    const char *slash = strrchr(text, '/');
    gint64 prefix = 0;
    if (slash && g_ascii_string_to_signed(slash + 1, 10, 0, G_MAXINT64, &prefix, NULL))
        address_set_prefix(&parsed, prefix);

    *address = parsed;
    return true;
}

Address address_from_bytes(Family family, const void *bytes)
{
    Address address = { family, PREFIX_UNKNOWN, { 0 } };
    memcpy(address.bytes, bytes, address_bits(&address) / 8);
    return address;
}

void address_set_prefix(Address *address, int64_t prefix)
{
    const bool possible = prefix >= 0 && prefix <= address_bits(address);
    address->prefix = possible ? (int)prefix : PREFIX_UNKNOWN;
}

AddressText address_text(const Address *address)
{
    AddressText result = { "" };
    inet_ntop(socket_family(address->family), address->bytes, result.text, sizeof result.text);

    /* glibc still writes ::1:2 in the deprecated form "::0.1.0.2". */
    if (g_str_has_prefix(result.text, "::") && !strchr(result.text + 2, ':') &&
        strchr(result.text, '.')) {
        const uint8_t *b = address->bytes;
        g_snprintf(result.text, sizeof result.text, "::%x:%x", b[12] << 8 | b[13],
                   b[14] << 8 | b[15]);
    }
    return result;
}

int address_bits(const Address *address)
{
    return address->family == FAMILY_IPV4 ? 32 : 128;
}

int address_compare(const void *first, const void *second)
{
    const Address *a = first;
    const Address *b = second;

    if (a->family != b->family)
        return (int)a->family - (int)b->family;
    return memcmp(a->bytes, b->bytes, sizeof a->bytes);
}

bool address_equal(const Address *a, const Address *b)
{
    return address_compare(a, b) == 0;
}

bool network_contains(const Address *network, const Address *address)
{
    if (network->family != address->family)
        return false;

    const int prefix = network->prefix == PREFIX_UNKNOWN ? address_bits(network) : network->prefix;
    const int whole_bytes = prefix / 8;
    for (int i = 0; i < whole_bytes; i++) {
        if (network->bytes[i] != address->bytes[i])
            return false;
    }
    if (prefix % 8 == 0)
        return true;

    const unsigned difference = network->bytes[whole_bytes] ^ address->bytes[whole_bytes];
    return difference >> (8 - prefix % 8) == 0;
}

bool address_is_link_local(const Address *address)
{
    for (size_t i = 0; i < G_N_ELEMENTS(link_local_networks); i++) {
        if (network_contains(&link_local_networks[i], address))
            return true;
    }
    return false;
}

const char *address_unusable_kind(const Address *address)
{
    for (size_t i = 0; i < G_N_ELEMENTS(unusable_networks); i++) {
        if (network_contains(&unusable_networks[i].network, address))
            return unusable_networks[i].kind;
    }
    return NULL;
}

const char *family_name(Family family)
{
    if (family == FAMILY_EITHER)
        return "IP";
    return family == FAMILY_IPV4 ? "IPv4" : "IPv6";
}
