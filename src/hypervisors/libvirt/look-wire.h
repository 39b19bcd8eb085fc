/* The wire source: a VM's addresses, from the frames that pass its NICs on this host. */
#pragma once

#include "core/observation.h"
#include "hypervisors/libvirt/domain-xml.h"
#include "loop/workers.h"
#include "wire/snoop-table.h"

typedef struct LibvirtCapture LibvirtCapture;

/* Calls changed whenever libvirt_capture_observe() would give something new. */
LibvirtCapture *libvirt_capture_new(Loop *loop, Workers *workers, LoopFunc changed, void *data);
void libvirt_capture_free(LibvirtCapture *capture);

/* Listens on the domain's devices as they are now, keeping what is known of each MAC. Fails with
 * REASON_NO_SOURCE if it never can, and otherwise with a PASSING_ERROR. */
bool libvirt_capture_listen(LibvirtCapture *capture, const DomainDef *domain, GError **error);

Observation *libvirt_capture_observe(const LibvirtCapture *capture);

/* For a single look, which would hear nothing, and then wait for its sockets to close. Gives no
 * address, and fails where libvirt_capture_listen() would for good. */
Observation *libvirt_capture_observe_nothing(const DomainDef *domain, GError **error);

/* What the NIC's frames have shown of that address, or NULL. */
const SnoopEntry *libvirt_capture_find(const LibvirtCapture *capture, const Mac *mac,
                                       const Address *address);

/* For a new boot. */
void libvirt_capture_forget(LibvirtCapture *capture);
