/* The ways to ask one libvirt host's guests for an address, and the choice between them. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/libvirt/host.h"
#include "hypervisors/libvirt/remote-asker.h"
#include "wire/frame.h"

typedef struct Askers Askers;

Askers *askers_new(const Endpoint *endpoint, Workers *workers, const RemoteListener *listener);
void askers_free(Askers *askers);

/* tags are those that the NIC's frames had with that address. */
AskedBy askers_ask(Askers *askers, const Question *question, const Site *site, const DomainNic *nic,
                   const VlanTags *tags);

/* NULL unless the hypervisor is reached by ssh. */
RemoteAsker *askers_remote(Askers *askers, const Site *site);

/* Whether the answer comes from that NIC, and not from another VM's with the same MAC. */
bool heard_is_from(const Heard *heard, const DomainNic *nic);

/* Blocks briefly. Whether this host can always ask for the addresses that the NIC is leased. */
bool nic_can_be_asked_here(const DomainNic *nic, const Site *site);
