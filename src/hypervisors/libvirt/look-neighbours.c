/* A look at the hypervisor's neighbour table: the kernel's own on this host, since libvirt's copy
 * has no ages and no IPv6, and older releases misread that of Linux 6.10 and later. */
#include "hypervisors/libvirt/errors.h"
#include "hypervisors/libvirt/look.h"
#include "wire/netlink.h"

static bool talks_to_host(const DomainNic *nic)
{
    return nic->attachment == ATTACHMENT_BRIDGE || nic->attachment == ATTACHMENT_ETHERNET;
}

static bool any_talks_to_host(const Domain *domain)
{
    for (unsigned i = 0; i < domain->nics->len; i++) {
        if (talks_to_host(domain_nic(domain, i)))
            return true;
    }
    return false;
}

static void add_nic(Observation *observation, const Look *look, const DomainNic *nic,
                    const GArray *table)
{
    Interface *interface = observation_add_interface(observation, NULL, &nic->mac);

    for (unsigned i = 0; i < table->len; i++) {
        const Neighbour *entry = &g_array_index(table, Neighbour, i);
        if (!mac_equal(&entry->mac, &nic->mac))
            continue;

        const BootClues clues = boot_clues(look->boot, look->handle, look->domain, &look->site);
        interface_add_address(interface, &entry->address, date_neighbour(entry->confirmed, &clues));
    }
}

static int latest_first(const void *first, const void *second)
{
    const Neighbour *a = first;
    const Neighbour *b = second;

    if (a->confirmed != b->confirmed)
        return a->confirmed > b->confirmed ? -1 : 1;
    return address_compare(&a->address, &b->address);
}

static Observation *read_own_table(const Look *look, GError **error)
{
    g_autoptr(GArray) table = netlink_list_neighbours(error);
    if (!table)
        return NULL;

    Observation *observation = observation_new();
    g_array_sort(table, latest_first);
    for (unsigned i = 0; i < look->domain->nics->len; i++) {
        const DomainNic *nic = domain_nic(look->domain, i);
        if (talks_to_host(nic))
            add_nic(observation, look, nic, table);
    }
    return observation;
}

bool source_reports(const Observation *source, const Address *address, Standing standing)
{
    for (unsigned i = 0; source && i < source->interfaces->len; i++) {
        const Interface *interface = source->interfaces->pdata[i];

        for (unsigned j = 0; j < interface->addresses->len; j++) {
            const SeenAddress *seen = &g_array_index(interface->addresses, SeenAddress, j);
            if (seen->standing == standing && address_equal(&seen->address, address))
                return true;
        }
    }
    return false;
}

static bool is_silent_since_boot(const Look *look, const Mac *mac)
{
    for (unsigned i = 0; i < look->domain->nics->len; i++) {
        const DomainNic *nic = domain_nic(look->domain, i);
        if (mac_equal(&nic->mac, mac) && nic_is_silent(look->handle, nic))
            return !boot_clues(look->boot, look->handle, look->domain, &look->site).continued;
    }
    return false;
}

/* An entry with no age must not bring back an address that is known to be from an earlier boot. */
static void mark_stale_entries(Observation *observation, Look *look)
{
    g_autoptr(Observation) leases = look_at_leases(look, NULL);

    for (unsigned i = 0; i < observation->interfaces->len; i++) {
        const Interface *interface = observation->interfaces->pdata[i];
        const bool silent = is_silent_since_boot(look, &interface->mac);

        for (unsigned j = 0; j < interface->addresses->len; j++) {
            SeenAddress *seen = &g_array_index(interface->addresses, SeenAddress, j);
            if (silent || source_reports(leases, &seen->address, STANDING_STALE))
                seen->standing = STANDING_STALE;
        }
    }
}

static Observation *ask_libvirt(Look *look, GError **error)
{
    Observation *observation =
        look_through_libvirt(look, VIR_DOMAIN_INTERFACE_ADDRESSES_SRC_ARP, STANDING_UNDATED);

    if (!observation) {
        g_propagate_error(error, error_from_arp_source(virGetLastError()));
        return NULL;
    }
    if (observation->interfaces->len > 0 && !look->site.simulated)
        mark_stale_entries(observation, look);
    return observation;
}

Observation *look_at_neighbours(Look *look, GError **error)
{
    if (!any_talks_to_host(look->domain)) {
        g_set_error(error, REASON_ERROR, REASON_NO_SOURCE,
                    "No NIC is on a bridge of the host, so its neighbour table never sees one.");
        return NULL;
    }
    return site_is_this_host(&look->site) ? read_own_table(look, error) : ask_libvirt(look, error);
}
