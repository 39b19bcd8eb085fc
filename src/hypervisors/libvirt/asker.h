/* Asks the guests of one libvirt host whether they hold an address, in the best way that is open:
 *
 * - On the guest's own host and with CAP_NET_RAW, it sends ARP or NDP to that guest alone.
 * - On that host without the privilege, it sends a UDP datagram, if the host has an address on the
 *   guest's network.
 * - Over qemu+ssh://, it has the remote host send that datagram.
 *
 * There is no way over other transports, nor for a NIC that bypasses the host's network devices. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/libvirt/host.h"
#include "hypervisors/libvirt/remote-asker.h"
#include "wire/frame.h"

typedef struct LibvirtAsker LibvirtAsker;

LibvirtAsker *libvirt_asker_new(const Endpoint *endpoint, Workers *workers,
                                const RemoteListener *listener);
void libvirt_asker_free(LibvirtAsker *asker);

/* Sends one question to the NIC, and returns how it was sent. The answer goes to the listener. tags
 * are the VLAN tags with which the guest was seen to use the address, and may be empty. */
AskedBy libvirt_asker_ask(LibvirtAsker *asker, const Question *question,
                          const LibvirtHostInfo *host_info, const DomainNic *nic,
                          const VlanTags *tags);

/* Gives the asker for the remote host, or NULL unless libvirt is reached by ssh. */
RemoteAsker *libvirt_asker_remote(LibvirtAsker *asker, const LibvirtHostInfo *host_info);

/* Whether the answer comes from that NIC, and not from another VM's with the same MAC. */
bool libvirt_answer_is_from(const ReceivedAnswer *received, const DomainNic *nic);

/* Whether the NIC is on a bridge of this host. If libvirt serves DHCP there, the host has an
 * address on that bridge, and so can always ask the guest about its leases. */
bool libvirt_nic_can_be_asked_here(const DomainNic *nic, const LibvirtHostInfo *host_info);
