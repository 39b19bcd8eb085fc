/* The looks that need libvirt. Each blocks, and so runs on a worker. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/libvirt/boot.h"

typedef struct {
    virConnect *connection;
    virDomain *handle;
    LibvirtHostInfo host_info;
    NetworkCache *networks;
    LibvirtBoot *boot;
    int time_limit; /* for libvirt_look_at_agent(), in seconds. Any but 0 taints the domain. */

    /* libvirt_look_at_machine() sets these, and the others are given the domain that it last found.
     */
    DomainDef *domain;
    int run_id;           /* libvirt's id, which each start changes; -1 while off */
    int64_t balloon_time; /* read only where no event would tell of a reboot */
    bool wants_activity;  /* set beforehand, it has libvirt_look_at_machine() take the sample */
    ActivitySample activity;
} LibvirtLook;

typedef Observation *(*LibvirtLookFunc)(LibvirtLook *look, GError **error);

Observation *libvirt_look_at_machine(LibvirtLook *look, GError **error);
Observation *libvirt_look_at_agent(LibvirtLook *look, GError **error);
Observation *libvirt_look_at_leases(LibvirtLook *look, GError **error);
Observation *libvirt_look_at_neighbours(LibvirtLook *look, GError **error);

/* What virDomainInterfaceAddresses() gives for that source, all with one validity. If that call
 * fails, gives NULL and leaves libvirt's error as the thread's last. */
Observation *libvirt_look_at_source(const LibvirtLook *look,
                                    virDomainInterfaceAddressesSource source,
                                    AddressValidity validity);

/* The entries of a neighbour table, an array of Neighbour, that have the MAC of one of the domain's
 * NICs. validity is theirs if the guest cannot be asked. */
Observation *libvirt_observe_neighbours(const DomainDef *domain, const GArray *table);

/* Fails with REASON_NO_SOURCE if the host's table cannot have an entry for the domain. */
bool libvirt_check_talks_to_host(const DomainDef *domain, GError **error);

/* Whether source, which may be NULL, lists that address. */
const SeenAddress *libvirt_find_seen_address(const Observation *source, const Address *address);
