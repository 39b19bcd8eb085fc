/* Which of two addresses a user would rather have. */
#include "core/rank.h"

#include <string.h>

bool address_is_declared(const Address *address, const GArray *declared)
{
    for (guint i = 0; declared && i < declared->len; i++) {
        if (address_equal(address, &g_array_index(declared, Address, i)))
            return true;
    }
    return false;
}

static uint64_t interface_identifier(const Address *address)
{
    uint64_t big_endian = 0;
    memcpy(&big_endian, address->bytes + 8, sizeof big_endian);
    return GUINT64_FROM_BE(big_endian);
}

/* A temporary address soon expires, and agents do not mark it, so go by its shape. */
bool address_looks_stable(const Address *address, const Mac *mac)
{
    const uint64_t identifier = interface_identifier(address);
    const bool from_dhcpv6 = address->prefix == 128;
    const bool from_mac = mac && identifier == mac_to_eui64(mac);
    const bool numbered_by_hand = identifier <= UINT32_MAX;

    return from_dhcpv6 || from_mac || numbered_by_hand;
}

static bool is_unique_local(const Address *address)
{
    static const Address unique_local = { FAMILY_IPV6, 7, { 0xfc } };
    return network_contains(&unique_local, address);
}

/* One bit for each drawback, so that a worse one outweighs all the lesser together. */
static unsigned drawbacks(const Address *address, const Mac *mac, const GArray *declared)
{
    const bool ipv6 = address->family == FAMILY_IPV6;
    const bool worst_first[] = {
        address_is_link_local(address),
        ipv6,
        !address_is_declared(address, declared),
        !ipv6 && address->prefix == 32, /* usually a floating address */
        is_unique_local(address),
        ipv6 && !address_looks_stable(address, mac),
    };

    unsigned bits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(worst_first); i++)
        bits = bits << 1 | worst_first[i];
    return bits;
}

int rank_compare(const Address *a, const Address *b, const Mac *mac, const GArray *declared)
{
    const int difference = (int)drawbacks(a, mac, declared) - (int)drawbacks(b, mac, declared);
    if (difference != 0)
        return difference;

    /* Guests list IPv6 addresses newest first, so their order would change the answer. */
    return a->family == FAMILY_IPV6 ? address_compare(a, b) : 0;
}
