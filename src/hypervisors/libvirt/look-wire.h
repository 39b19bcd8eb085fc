/* The wire source: a VM's addresses, from the frames that pass its NICs on this host. */
#pragma once

#include "core/observation.h"
#include "hypervisors/libvirt/domain-xml.h"
#include "hypervisors/libvirt/workers.h"
#include "wire/claims.h"

typedef struct Wire Wire;

/* Calls changed whenever wire_observe() would give something new. */
Wire *wire_new(Loop *loop, Workers *workers, LoopFunc changed, void *data);
void wire_free(Wire *wire);

/* Listens on the domain's devices as they are now, keeping what is known of each MAC. Fails with
 * REASON_NO_SOURCE if it never can, and otherwise with a PASSING_ERROR. */
bool wire_listen(Wire *wire, const Domain *domain, GError **error);

Observation *wire_observe(const Wire *wire);

/* For a single look, which would hear nothing, and then wait for its sockets to close. Gives no
 * address, and fails where wire_listen() would for good. */
Observation *wire_observe_unheard(const Domain *domain, GError **error);

/* What the NIC's frames have shown of that address, or NULL. */
const Claim *wire_find_claim(const Wire *wire, const Mac *mac, const Address *address);

/* For a new boot. */
void wire_forget(Wire *wire);
