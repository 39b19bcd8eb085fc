/* A set of addresses, made of networks. */
#include "core/network-set.h"

GArray *network_set_new(void)
{
    return g_array_new(false, false, sizeof(Address));
}

static Address without_host_bits(const Address *network)
{
    Address result = *network;
    if (result.prefix == PREFIX_UNKNOWN)
        result.prefix = address_bits(network);

    for (int bit = result.prefix; bit < address_bits(network); bit++)
        result.bytes[bit / 8] &= ~(0x80U >> bit % 8);
    return result;
}

/* Returns how many of the set's networks start at or before the address. */
static guint count_up_to(const GArray *set, const Address *address)
{
    guint low = 0;
    guint high = set->len;
    while (low < high) {
        const guint middle = low + (high - low) / 2;
        if (address_compare(&g_array_index(set, Address, middle), address) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Two networks are either apart or nested, so only the larger of two that overlap is kept. */
void network_set_add(GArray *set, const Address *network)
{
    const Address added = without_host_bits(network);
    guint position = count_up_to(set, &added);

    if (position > 0) {
        const Address *before = &g_array_index(set, Address, position - 1);
        if (network_contains(before, &added) && before->prefix <= added.prefix)
            return;
        if (network_contains(&added, before))
            position--;
    }
    while (position < set->len && network_contains(&added, &g_array_index(set, Address, position)))
        g_array_remove_index(set, position);
    g_array_insert_val(set, position, added);
}

void network_set_add_all(GArray *set, const GArray *other)
{
    for (guint i = 0; i < other->len; i++)
        network_set_add(set, &g_array_index(other, Address, i));
}

bool network_set_contains(const GArray *set, const Address *address)
{
    const guint position = count_up_to(set, address);
    return position > 0 && network_contains(&g_array_index(set, Address, position - 1), address);
}
