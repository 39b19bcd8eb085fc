/* Judges whether a DHCP lease belongs to the guest's present boot. */
#include "hypervisors/libvirt/staleness.h"

/* Seconds by which a remote hypervisor's clock may be ahead of ours. */
enum {
    CLOCK_TOLERANCE = 60
};

static AddressValidity validity_of_older(const BootEstimate *boot)
{
    return boot->continued ? VALIDITY_UNDATED : VALIDITY_STALE;
}

AddressValidity libvirt_lease_classify(const Lease *lease, const BootEstimate *boot,
                                       bool nic_is_silent)
{
    if (nic_is_silent)
        return validity_of_older(boot);
    if (lease->expiry == 0 || lease->lease_time == 0 || boot->start == 0)
        return VALIDITY_UNDATED;

    /* dnsmasq does not record when it granted a lease, so that is worked out from the expiry. A
     * result in the future shows that we have the wrong lease time. */
    const int64_t granted = lease->expiry - lease->lease_time;
    if (granted > boot->now / G_USEC_PER_SEC + CLOCK_TOLERANCE)
        return VALIDITY_UNDATED;
    return granted >= boot->start / G_USEC_PER_SEC ? VALIDITY_PRESUMED : validity_of_older(boot);
}

static int newest_first(const void *first, const void *second)
{
    const Lease *a = first;
    const Lease *b = second;
    const uint64_t a_ends = a->expiry ? (uint64_t)a->expiry : UINT64_MAX;
    const uint64_t b_ends = b->expiry ? (uint64_t)b->expiry : UINT64_MAX;

    if (a->validity != b->validity)
        return (int)a->validity - (int)b->validity;
    if (a_ends != b_ends)
        return a_ends > b_ends ? -1 : 1;

    /* libvirt lists leases in no fixed order, so the address breaks a tie. */
    return address_compare(&a->address, &b->address);
}

void libvirt_leases_keep_newest(GArray *leases)
{
    unsigned families = 0;

    g_array_sort(leases, newest_first);
    for (unsigned i = 0; i < leases->len; i++) {
        Lease *lease = &g_array_index(leases, Lease, i);
        const unsigned family = 1U << lease->address.family;

        if (validity_counts(lease->validity) && families & family)
            lease->validity = VALIDITY_SUPERSEDED;
        families |= family;
    }
}

struct LeaseHistory {
    GHashTable *reviewed; /* a set of MACs, as text */
    GHashTable *leases;   /* "MAC ADDRESS" -> Lease */
};

LeaseHistory *libvirt_lease_history_new(void)
{
    LeaseHistory *history = g_new(LeaseHistory, 1);
    history->reviewed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    history->leases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return history;
}

void libvirt_lease_history_free(LeaseHistory *history)
{
    g_hash_table_unref(history->reviewed);
    g_hash_table_unref(history->leases);
    g_free(history);
}

static char *key_of(const Lease *lease)
{
    return g_strconcat(mac_text(&lease->mac).text, " ", address_text(&lease->address).text, NULL);
}

static void record(LeaseHistory *history, const Lease *lease)
{
    g_hash_table_insert(history->leases, key_of(lease), g_memdup2(lease, sizeof *lease));
}

void libvirt_lease_history_mark_stale(LeaseHistory *history, const Lease *lease)
{
    /* An endless lease looks the same after the guest has asked for it again. */
    if (lease->expiry == 0)
        return;

    Lease stale = *lease;
    stale.validity = VALIDITY_STALE;
    stale.certain = true;
    record(history, &stale);
}

void libvirt_lease_history_review(LeaseHistory *history, const Mac *mac, GArray *leases,
                                  bool just_booted)
{
    const bool is_first = g_hash_table_add(history->reviewed, g_strdup(mac_text(mac).text));

    for (unsigned i = 0; i < leases->len; i++) {
        Lease *lease = &g_array_index(leases, Lease, i);
        g_autofree char *key = key_of(lease);
        const Lease *known = g_hash_table_lookup(history->leases, key);

        if (known && known->expiry == lease->expiry) {
            lease->validity = known->validity;
            lease->certain = known->certain;
            continue;
        }

        lease->certain = !is_first || (just_booted && lease->expiry != 0);
        lease->validity = VALIDITY_UNDATED;
        if (lease->certain)
            lease->validity = is_first ? VALIDITY_STALE : VALIDITY_PRESUMED;
        record(history, lease);
    }
}
