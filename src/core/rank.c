/* Decides which of a NIC's addresses is reported when several meet a rule. */
#include "core/rank.h"

#include <string.h>

enum {
    NETWORK_BYTES = 8 /* of an IPv6 address, before its interface identifier */
};

typedef struct {
    const Mac *mac;
    const GArray *declared;
    GTree *networks; /* of Address: the NIC's IPv6 addresses with a /64, by their network */
} Ranking;

static bool is_declared(const Address *address, const GArray *declared)
{
    for (guint i = 0; declared && i < declared->len; i++) {
        if (address_equal(address, &g_array_index(declared, Address, i)))
            return true;
    }
    return false;
}

static bool is_unique_local(const Address *address)
{
    static const Address unique_local = { FAMILY_IPV6, 7, { 0xfc } };
    return network_contains(&unique_local, address);
}

static bool has_random_ending(const Address *address, const Mac *mac)
{
    uint64_t big_endian = 0;
    memcpy(&big_endian, address->bytes + NETWORK_BYTES, sizeof big_endian);

    const uint64_t identifier = GUINT64_FROM_BE(big_endian);
    const bool from_mac = mac && identifier == mac_to_eui64(mac);
    const bool numbered_by_hand = identifier <= UINT32_MAX;
    return !from_mac && !numbered_by_hand;
}

/* Returns a number with one bit for each drawback of the address, so that a worse drawback
 * outweighs all the lesser ones together. The lowest number is the best.
 *
 * An address with no lease, or an IPv4 /32, is often a cluster's shared address, which may move to
 * another VM.
 *
 * A temporary IPv6 address soon expires. Agents do not mark it, so it is recognized by its random
 * ending. Linux gives it a /64. Windows gives it a /128, as DHCPv6 does to a lasting address, but
 * only the temporary one always has a /64 of the same network beside it. */
static unsigned drawbacks(const GuestAddress *candidate, const Ranking *ranking)
{
    const Address *address = &candidate->address;
    const bool ipv6 = address->family == FAMILY_IPV6;
    const bool random = ipv6 && has_random_ending(address, ranking->mac);
    const bool worst_first[] = {
        address_is_link_local(address),
        ipv6,
        !is_declared(address, ranking->declared),
        is_unique_local(address),
        !candidate->leased,
        !ipv6 && address->prefix == 32, /* usually a floating address */
        random && address->prefix == 128 && g_tree_lookup(ranking->networks, address),
        random && address->prefix != 128,
    };

    unsigned bits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(worst_first); i++)
        bits = bits << 1 | worst_first[i];
    return bits;
}

static int compare_candidates(const void *first, const void *second, void *ranking)
{
    const GuestAddress *a = *(GuestAddress *const *)first;
    const GuestAddress *b = *(GuestAddress *const *)second;
    const int difference = (int)drawbacks(a, ranking) - (int)drawbacks(b, ranking);
    if (difference != 0)
        return difference;

    /* Guests list IPv6 addresses newest first, so keeping their order would let the answer change
     * over time. The lowest address wins instead. */
    return a->address.family == FAMILY_IPV6 ? address_compare(&a->address, &b->address) : 0;
}

static int compare_networks(const void *a, const void *b)
{
    return memcmp(((const Address *)a)->bytes, ((const Address *)b)->bytes, NETWORK_BYTES);
}

void rank_candidates(GPtrArray *candidates, const Mac *mac, const GArray *declared)
{
    g_autoptr(GTree) networks = g_tree_new(compare_networks);

    for (guint i = 0; i < candidates->len; i++) {
        Address *address = &((GuestAddress *)candidates->pdata[i])->address;
        if (address->family == FAMILY_IPV6 && address->prefix == 64)
            g_tree_insert(networks, address, address);
    }
    g_ptr_array_sort_with_data(candidates, compare_candidates,
                               &(Ranking){ mac, declared, networks });
}
