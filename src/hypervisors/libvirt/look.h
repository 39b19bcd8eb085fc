/* Functions that read one topic of a VM from libvirt, such as its state or its leases, and turn it
 * into an Observation. The libvirt_look_at_ functions block, so they run on a worker thread. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/libvirt/boot.h"

/* The arguments of a look, and what it finds beyond its Observation. */
typedef struct {
    virConnect *connection;
    virDomain *handle;
    LibvirtHostInfo host_info;
    NetworkCache *networks;
    LibvirtBoot *boot;
    /* How many seconds a look at the agent may take. Any value but 0 taints the domain. */
    int time_limit;

    /* Whether a look at the machine should also fill in `activity`. */
    bool wants_activity;

    /* A look at the machine replaces this. The other looks are given the one that it last found. */
    DomainDef *domain;

    /* A look at the machine sets these. */
    int run_id;           /* libvirt's id, which changes with each start; -1 while off */
    int64_t balloon_time; /* read only where no event would tell of a reboot */
    ActivitySample activity;
} LibvirtLook;

typedef Observation *(*LibvirtLookFunc)(LibvirtLook *look, GError **error);

Observation *libvirt_look_at_machine(LibvirtLook *look, GError **error);
Observation *libvirt_look_at_agent(LibvirtLook *look, GError **error);
Observation *libvirt_look_at_leases(LibvirtLook *look, GError **error);
Observation *libvirt_look_at_neighbours(LibvirtLook *look, GError **error);

/* Gives what virDomainInterfaceAddresses() reports for that source, with the same validity for
 * every address. If the call fails, this gives NULL, and virGetLastError() has the cause. */
Observation *libvirt_look_at_source(const LibvirtLook *look,
                                    virDomainInterfaceAddressesSource source,
                                    AddressValidity validity);

/* Picks from table, an array of Neighbour, the addresses that have the MAC of one of the domain's
 * NICs. They are all unproven until the guest is asked. */
Observation *libvirt_observe_neighbours(const DomainDef *domain, const GArray *table);

/* Fails with REASON_NO_SOURCE if the host's neighbour table can never have an entry for the
 * domain. */
bool libvirt_check_can_be_neighbour(const DomainDef *domain, GError **error);

/* Finds the address in an observation, which may be NULL. Gives NULL if it is not there. */
const SeenAddress *libvirt_find_seen_address(const Observation *source, const Address *address);
