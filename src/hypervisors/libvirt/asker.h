/* The ways to ask one libvirt host's guests for an address, and the choice between them. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/libvirt/host.h"
#include "hypervisors/libvirt/remote-asker.h"
#include "wire/frame.h"

typedef struct LibvirtAsker LibvirtAsker;

LibvirtAsker *libvirt_asker_new(const Endpoint *endpoint, Workers *workers,
                                const RemoteListener *listener);
void libvirt_asker_free(LibvirtAsker *asker);

/* tags are those that the NIC's frames had with that address. */
AskedBy libvirt_asker_ask(LibvirtAsker *asker, const Question *question,
                          const LibvirtHostInfo *host_info, const DomainNic *nic,
                          const VlanTags *tags);

/* Call this when a VM's devices may have been made anew, under the same names. */
void libvirt_asker_forget_devices(LibvirtAsker *asker);

/* NULL unless the hypervisor is reached by ssh. */
RemoteAsker *libvirt_asker_remote(LibvirtAsker *asker, const LibvirtHostInfo *host_info);

/* Whether the answer comes from that NIC, and not from another VM's with the same MAC. */
bool libvirt_answer_is_from(const ReceivedAnswer *received, const DomainNic *nic);

/* Blocks briefly. Whether this host can always ask for the addresses that the NIC is leased. */
bool libvirt_nic_can_be_asked_here(const DomainNic *nic, const LibvirtHostInfo *host_info);
