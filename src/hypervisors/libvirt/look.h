/* The looks that need libvirt. Each blocks, and so runs on a worker. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/libvirt/boot.h"

typedef struct {
    virConnect *connection;
    virDomain *handle;
    Site site;
    NetworkCache *networks;
    Boot *boot;
    int time_limit; /* for look_at_agent(), in seconds. Any but 0 taints the domain. */

    /* look_at_machine() sets these, and the others are given the domain that it last found. */
    Domain *domain;
    int run_id;            /* libvirt's id, which each start changes; -1 while off */
    int64_t balloon_stamp; /* read only where no event would tell of a reboot */
    bool wants_liveness;   /* set beforehand, it has look_at_machine() take the sample */
    LivenessSample liveness;
} Look;

typedef Observation *(*LookFunc)(Look *look, GError **error);

Observation *look_at_machine(Look *look, GError **error);
Observation *look_at_agent(Look *look, GError **error);
Observation *look_at_leases(Look *look, GError **error);
Observation *look_at_neighbours(Look *look, GError **error);

/* What virDomainInterfaceAddresses() gives for that source, all with one validity. If that call
 * fails, gives NULL and leaves libvirt's error as the thread's last. */
Observation *look_through_libvirt(const Look *look, virDomainInterfaceAddressesSource source,
                                  AddressValidity validity);

/* The entries of a neighbour table, an array of Neighbour, that have the MAC of one of the domain's
 * NICs. validity is theirs if the guest cannot be asked. */
Observation *observe_neighbours(const Domain *domain, const GArray *table,
                                AddressValidity validity);

/* Fails with REASON_NO_SOURCE if the host's table cannot have an entry for the domain. */
bool check_talks_to_host(const Domain *domain, GError **error);

/* Whether source, which may be NULL, lists that address. */
const SeenAddress *source_find_address(const Observation *source, const Address *address);

virDomain *look_up_domain(virConnect *connection, const char *uuid, GError **error);

/* The VMs that text names, as Backend.find describes. */
FindResult *find_domains(virConnect *connection, const char *text, GError **error);
