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

    /* look_at_machine() sets these, and the others are given the domain that it last found. */
    Domain *domain;
    int run_id;            /* libvirt's id, which each start changes; -1 while off */
    int64_t balloon_stamp; /* read only where no event would tell of a reboot */
} Look;

typedef Observation *(*LookFunc)(Look *look, GError **error);

Observation *look_at_machine(Look *look, GError **error);
Observation *look_at_agent(Look *look, GError **error);
Observation *look_at_leases(Look *look, GError **error);
Observation *look_at_neighbours(Look *look, GError **error);

/* What virDomainInterfaceAddresses() gives for that source, all with one standing. If that call
 * fails, gives NULL and leaves libvirt's error as the thread's last. */
Observation *look_through_libvirt(const Look *look, virDomainInterfaceAddressesSource source,
                                  Standing standing);

/* Whether source, which may be NULL, has that address with that standing. */
bool source_reports(const Observation *source, const Address *address, Standing standing);

virDomain *look_up_domain(virConnect *connection, const char *uuid, GError **error);

/* The VMs that text names, as Backend.find describes. */
Found *find_domains(virConnect *connection, const char *text, GError **error);
