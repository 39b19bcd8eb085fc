/* The `wire` source, which learns a VM's addresses from the DHCP, ARP and NDP frames of its NICs.
 * It keeps a packet socket on each NIC's device, and so works only on the VM's own host. */
#pragma once

#include "core/observation.h"
#include "hypervisors/libvirt/domain-xml.h"
#include "loop/workers.h"
#include "wire/snoop-table.h"

typedef struct LibvirtCapture LibvirtCapture;

/* `changed` is called whenever libvirt_capture_observe() would give something new. */
LibvirtCapture *libvirt_capture_new(Loop *loop, Workers *workers, LoopFunc changed, void *data);
void libvirt_capture_free(LibvirtCapture *capture);

/* Listens on the devices that the domain has now, and keeps what is known of each MAC. Fails with
 * REASON_NO_SOURCE if listening can never work, and otherwise with a PASSING_ERROR. */
bool libvirt_capture_listen(LibvirtCapture *capture, const DomainDef *domain, GError **error);

/* Gives the addresses that the frames have shown so far. */
Observation *libvirt_capture_observe(const LibvirtCapture *capture);

/* Stands in for a capture when only one look is wanted. That would be too short to see a frame, and
 * closing its sockets would take time. This gives no address, and fails with REASON_NO_SOURCE where
 * libvirt_capture_listen() would. */
Observation *libvirt_capture_observe_nothing(const DomainDef *domain, GError **error);

/* Gives what the frames of the NIC with that MAC have shown of the address, or NULL. */
const SnoopEntry *libvirt_capture_find(const LibvirtCapture *capture, const Mac *mac,
                                       const Address *address);

/* Forgets all addresses. Call it when the guest reboots. */
void libvirt_capture_forget(LibvirtCapture *capture);
