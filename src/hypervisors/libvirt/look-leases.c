/* Reads a VM's DHCP leases from libvirt's networks. */
#include "hypervisors/libvirt/asker.h"
#include "hypervisors/libvirt/connect/errors.h"
#include "hypervisors/libvirt/lease-file.h"
#include "hypervisors/libvirt/look.h"

static void append_lease(GArray *leases, const virNetworkDHCPLease *reported, const Mac *mac,
                         const NetworkDef *network)
{
    Lease lease = { .mac = *mac, .expiry = MAX(reported->expirytime, 0) };

    if (!reported->ipaddr || !address_parse(reported->ipaddr, &lease.address))
        return;
    if (reported->prefix > 0)
        address_set_prefix(&lease.address, reported->prefix);
    lease.lease_time = libvirt_network_lease_time(network, &lease.address);
    g_array_append_val(leases, lease);
}

/* This asks the network, because virDomainInterfaceAddresses() would leave out when a lease
 * expires. */
static GArray *fetch_leases(const LibvirtLook *look, const NetworkDef *network, const Mac *mac,
                            GError **error)
{
    g_autoptr(virNetwork) handle =
        virNetworkLookupByName(look->connection, libvirt_network_name(network));
    g_autofree virNetworkDHCPLease **reported = NULL;
    const int count =
        handle ? virNetworkGetDHCPLeases(handle, mac_text(mac).text, &reported, 0) : -1;

    if (count < 0) {
        libvirt_set_error_from_last_source_call(error, "list the network's DHCP leases");
        return NULL;
    }

    GArray *leases = g_array_new(false, false, sizeof(Lease));
    for (int i = 0; i < count; i++) {
        append_lease(leases, reported[i], mac, network);
        virNetworkDHCPLeaseFree(reported[i]);
    }
    return leases;
}

static bool all_are_certain(const GArray *leases)
{
    for (unsigned i = 0; i < leases->len; i++) {
        if (!g_array_index(leases, Lease, i).certain)
            return false;
    }
    return true;
}

/* Sets the validity of each lease. Comparing its age with the boot's takes a round trip to QEMU, so
 * that is done only for a guest that cannot be asked whether it holds the address. */
static void classify_leases(const LibvirtLook *look, const DomainNic *nic, GArray *leases)
{
    libvirt_boot_review_leases(look->boot, &nic->mac, leases);
    if (all_are_certain(leases) || libvirt_nic_can_be_asked_here(nic, &look->host_info))
        return;

    const bool silent = libvirt_nic_is_silent(look->handle, nic);
    const BootEstimate estimate = libvirt_boot_estimate(look->boot, look->handle, look->domain);

    for (unsigned i = 0; i < leases->len; i++) {
        Lease *lease = &g_array_index(leases, Lease, i);
        if (lease->certain)
            continue;

        lease->validity = libvirt_lease_classify(lease, &estimate, silent);
        if (lease->validity == VALIDITY_STALE)
            libvirt_boot_mark_lease_stale(look->boot, lease);
    }
}

/* Gives NULL and no error unless a DHCP server of libvirt's serves the NIC. */
static GArray *find_leases(const LibvirtLook *look, const DomainNic *nic, GError **error)
{
    GError *failure = NULL;
    g_autoptr(NetworkDef) network =
        libvirt_network_cache_get(look->networks, look->connection, nic, &failure);

    if (failure) {
        g_propagate_error(error, failure);
        return NULL;
    }
    if (network)
        return libvirt_network_has_dhcp(network) ? fetch_leases(look, network, &nic->mac, error)
                                                 : NULL;
    if (libvirt_nic_can_be_asked_here(nic, &look->host_info))
        return libvirt_lease_file_read(nic->bridge, &nic->mac);
    return NULL;
}

static bool add_nic(Observation *observation, const LibvirtLook *look, const DomainNic *nic,
                    GError **error)
{
    GError *failure = NULL;
    g_autoptr(GArray) leases = find_leases(look, nic, &failure);

    if (failure)
        g_propagate_error(error, failure);
    if (!leases)
        return !failure;

    classify_leases(look, nic, leases);
    libvirt_leases_keep_newest(leases);

    Interface *interface = observation_add_interface(observation, NULL, &nic->mac);
    for (unsigned i = 0; i < leases->len; i++) {
        const Lease *lease = &g_array_index(leases, Lease, i);
        interface_add_address(interface, &lease->address, lease->validity);
    }
    return true;
}

/* The test driver has no leases to list, but makes up an answer to this. */
static Observation *look_at_simulated_leases(const LibvirtLook *look, GError **error)
{
    Observation *observation =
        libvirt_look_at_source(look, VIR_DOMAIN_INTERFACE_ADDRESSES_SRC_LEASE, VALIDITY_PRESUMED);

    if (!observation)
        libvirt_set_error_from_last_source_call(error, "list the VM's DHCP leases");
    return observation;
}

Observation *libvirt_look_at_leases(LibvirtLook *look, GError **error)
{
    if (look->host_info.simulated)
        return look_at_simulated_leases(look, error);

    g_autoptr(Observation) observation = observation_new();
    for (unsigned i = 0; i < look->domain->nics->len; i++) {
        if (!add_nic(observation, look, libvirt_domain_nic(look->domain, i), error))
            return NULL;
    }
    if (observation->interfaces->len == 0) {
        g_set_error(error, REASON_ERROR, REASON_NO_SOURCE,
                    "No NIC is on a libvirt network with DHCP, so libvirt has no lease for it.");
        return NULL;
    }
    return g_steal_pointer(&observation);
}
