/* Combines what the sources of addresses say into one list of interfaces. */
#include "core/sources.h"

#include "core/network-set.h"

static void guest_interface_free(void *data)
{
    GuestInterface *interface = data;
    g_free(interface->name);
    g_array_unref(interface->addresses);
    g_free(interface);
}

static GuestInterface *add_interface(GPtrArray *list, const Interface *seen)
{
    GuestInterface *interface = g_new0(GuestInterface, 1);
    interface->name = g_strdup(seen->name);
    interface->has_mac = seen->has_mac;
    interface->mac = seen->mac;
    interface->mac_text = mac_text(&seen->mac);
    interface->nic = NO_NIC;
    interface->addresses = g_array_new(false, false, sizeof(GuestAddress));
    g_ptr_array_add(list, interface);
    return interface;
}

static AddressOutcome first_outcome(const SeenAddress *seen, const Criteria *criteria)
{
    if (address_unusable_kind(&seen->address))
        return OUTCOME_NEVER_USABLE;
    if (network_set_contains(criteria->ignored, &seen->address))
        return OUTCOME_IGNORED;
    if (!validity_counts(seen->validity))
        return OUTCOME_NOT_VALID;
    return OUTCOME_NOT_ON_A_NIC;
}

static void add_addresses(GuestInterface *interface, const Interface *from, Topic source,
                          const Criteria *criteria)
{
    for (guint i = 0; i < from->addresses->len; i++) {
        const SeenAddress *seen = &g_array_index(from->addresses, SeenAddress, i);
        const GuestAddress address = {
            .address = seen->address,
            .text = address_text(&seen->address),
            .validity = seen->validity,
            .confirmed = seen->validity == VALIDITY_CURRENT,
            .source = source,
            .interface = interface,
            .outcome = first_outcome(seen, criteria),
            .rank = NO_RANK,
        };
        g_array_append_val(interface->addresses, address);
    }
}

/* Tells whether the address takes part in the choice between sources. A link-local one does not:
 * the NIC's frames always show one, and that must not hide a DHCPv6 lease. */
static bool competes(const GuestAddress *address, Family family)
{
    return address->address.family == family && (int)address->outcome >= FIRST_USABLE_OUTCOME &&
           !address_is_link_local(&address->address);
}

/* Marks the addresses of one family that a better source contradicts. If the guest has confirmed
 * any address, all unconfirmed ones lose. Otherwise the source of the most valid address wins, and
 * in a tie the source that takes precedence. */
static void let_best_source_decide(GuestInterface *interface, Family family)
{
    const GuestAddress *best = NULL;

    for (guint i = 0; i < interface->addresses->len; i++) {
        const GuestAddress *address = interface_address(interface, i);
        if (competes(address, family) && (!best || address->validity < best->validity))
            best = address;
    }
    for (guint i = 0; best && i < interface->addresses->len; i++) {
        GuestAddress *address = interface_address(interface, i);
        if (competes(address, family) && !address->confirmed &&
            (best->confirmed || address->source != best->source))
            address->outcome = OUTCOME_OUTRANKED;
    }
}

/* Merges two sources' reports of the same address, and keeps the best that either knows. */
static void merge_address(GuestAddress *kept, const GuestAddress *other)
{
    const int prefix =
        kept->address.prefix != PREFIX_UNKNOWN ? kept->address.prefix : other->address.prefix;

    /* If both doubt the address, the explanation gains more from a cause such as "stale" than from
     * "unproven". */
    if (other->outcome > kept->outcome ||
        (other->outcome == OUTCOME_NOT_VALID && kept->outcome == OUTCOME_NOT_VALID &&
         kept->validity == VALIDITY_UNPROVEN && other->validity != VALIDITY_UNPROVEN))
        *kept = *other;
    if (validity_counts(kept->validity))
        kept->validity = MIN(kept->validity, other->validity);
    kept->confirmed = kept->validity == VALIDITY_CURRENT;
    kept->address.prefix = prefix;
}

static void merge_repeats(GuestInterface *interface)
{
    g_autoptr(GTree) kept = g_tree_new(address_compare);
    guint n_kept = 0;

    for (guint i = 0; i < interface->addresses->len; i++) {
        const GuestAddress *address = interface_address(interface, i);
        GuestAddress *earlier = g_tree_lookup(kept, &address->address);
        if (earlier) {
            merge_address(earlier, address);
            continue;
        }
        GuestAddress *place = interface_address(interface, n_kept++);
        *place = *address;
        g_tree_insert(kept, &place->address, place);
    }
    g_array_set_size(interface->addresses, n_kept);
}

static void combine_outside_sources(GPtrArray *list, const Criteria *criteria,
                                    const Evidence *evidence)
{
    g_autoptr(GTree) by_mac = g_tree_new(mac_compare);

    for (int source = TOPIC_AGENT + 1; source <= LAST_SOURCE; source++) {
        const Observation *observation = evidence->looks[source].seen;
        for (guint i = 0; observation && i < observation->interfaces->len; i++) {
            const Interface *seen = observation->interfaces->pdata[i];
            GuestInterface *interface = g_tree_lookup(by_mac, &seen->mac);
            if (!interface) {
                interface = add_interface(list, seen);
                g_tree_insert(by_mac, &interface->mac, interface);
            }
            add_addresses(interface, seen, source, criteria);
        }
    }

    for (guint i = 0; i < list->len; i++) {
        let_best_source_decide(list->pdata[i], FAMILY_IPV4);
        let_best_source_decide(list->pdata[i], FAMILY_IPV6);
        merge_repeats(list->pdata[i]);
    }
}

GPtrArray *sources_combine(const Criteria *criteria, const Evidence *evidence)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(guest_interface_free);
    const Observation *agent = evidence->looks[TOPIC_AGENT].seen;

    if (!agent) {
        combine_outside_sources(list, criteria, evidence);
        return list;
    }
    for (guint i = 0; i < agent->interfaces->len; i++) {
        const Interface *seen = agent->interfaces->pdata[i];
        add_addresses(add_interface(list, seen), seen, TOPIC_AGENT, criteria);
    }
    return list;
}
