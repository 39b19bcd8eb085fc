/* Finds a VM's addresses in the neighbour (ARP and NDP) table of its host.
 *
 * The kernel's own table is used where it can be read, on this host or over ssh. libvirt's copy is
 * the last resort, because it has no IPv6 and no ages, and older releases of libvirt misread the
 * table of Linux 6.10 and later. */
#include "hypervisors/libvirt/connect/errors.h"
#include "hypervisors/libvirt/look.h"
#include "wire/netlink.h"

static bool can_be_neighbour(const DomainNic *nic)
{
    return nic->attachment == ATTACHMENT_BRIDGE || nic->attachment == ATTACHMENT_ETHERNET;
}

bool libvirt_check_can_be_neighbour(const DomainDef *domain, GError **error)
{
    for (unsigned i = 0; i < domain->nics->len; i++) {
        if (can_be_neighbour(libvirt_domain_nic(domain, i)))
            return true;
    }
    g_set_error(error, REASON_ERROR, REASON_NO_SOURCE,
                "No NIC is on a bridge of the host, so its neighbour table never sees one.");
    return false;
}

static void add_nic(Observation *observation, const Mac *mac, const GArray *table)
{
    Interface *interface = observation_add_interface(observation, NULL, mac);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Address));

    for (unsigned i = 0; i < table->len; i++) {
        const Neighbour *entry = &g_array_index(table, Neighbour, i);
        if (mac_equal(&entry->mac, mac))
            g_array_append_val(found, entry->address);
    }

    /* The table's own order changes as it grows, and it may have an address several times. */
    g_array_sort(found, address_compare);
    for (unsigned i = 0; i < found->len; i++) {
        const Address *address = &g_array_index(found, Address, i);
        if (i == 0 || !address_equal(address, address - 1))
            interface_add_address(interface, address, VALIDITY_UNPROVEN);
    }
}

Observation *libvirt_observe_neighbours(const DomainDef *domain, const GArray *table)
{
    Observation *observation = observation_new();

    for (unsigned i = 0; i < domain->nics->len; i++) {
        const DomainNic *nic = libvirt_domain_nic(domain, i);
        if (can_be_neighbour(nic))
            add_nic(observation, &nic->mac, table);
    }
    return observation;
}

const SeenAddress *libvirt_find_seen_address(const Observation *source, const Address *address)
{
    for (unsigned i = 0; source && i < source->interfaces->len; i++) {
        const Interface *interface = source->interfaces->pdata[i];

        for (unsigned j = 0; j < interface->addresses->len; j++) {
            const SeenAddress *seen = &g_array_index(interface->addresses, SeenAddress, j);
            if (address_equal(&seen->address, address))
                return seen;
        }
    }
    return NULL;
}

static bool is_silent_since_boot(const LibvirtLook *look, const Mac *mac)
{
    const DomainNic *nic = libvirt_domain_find_nic(look->domain, mac);

    return nic && libvirt_nic_is_silent(look->handle, nic) &&
           !libvirt_boot_estimate(look->boot, look->handle, look->domain).continued;
}

/* libvirt gives no age for an entry. So an entry is taken to be from an earlier boot if the lease
 * of its address is, or if the NIC has sent nothing since QEMU started. */
static void mark_stale_entries(Observation *observation, LibvirtLook *look)
{
    g_autoptr(Observation) leases = libvirt_look_at_leases(look, NULL);

    for (unsigned i = 0; i < observation->interfaces->len; i++) {
        const Interface *interface = observation->interfaces->pdata[i];
        const bool silent = is_silent_since_boot(look, &interface->mac);

        for (unsigned j = 0; j < interface->addresses->len; j++) {
            SeenAddress *seen = &g_array_index(interface->addresses, SeenAddress, j);
            const SeenAddress *lease = libvirt_find_seen_address(leases, &seen->address);
            if (silent || (lease && lease->validity == VALIDITY_STALE))
                seen->validity = VALIDITY_STALE;
        }
    }
}

Observation *libvirt_look_at_neighbours(LibvirtLook *look, GError **error)
{
    if (!libvirt_check_can_be_neighbour(look->domain, error))
        return NULL;

    Observation *observation =
        libvirt_look_at_source(look, VIR_DOMAIN_INTERFACE_ADDRESSES_SRC_ARP, VALIDITY_UNDATED);

    if (!observation) {
        g_propagate_error(error, libvirt_error_from_arp_source(virGetLastError()));
        return NULL;
    }
    if (observation->interfaces->len > 0 && !look->host_info.simulated)
        mark_stale_entries(observation, look);
    return observation;
}
