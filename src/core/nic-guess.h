/* Guesses which of a guest's interfaces are NICs, and which are its own bridges and tunnels. This
 * is needed where no hypervisor lists the NICs, as with a saved reply or an agent's socket. */
#pragma once

#include "core/interface.h"

/* Tells whether the interface has the name of a container's or a tunnel's, such as "docker0". */
bool interface_looks_virtual(const GuestInterface *interface);

/* Tells whether the interface looks like the gateway of a network inside the guest, which means
 * that its IPv4 address ends in ".1" and its MAC is random. */
bool interface_looks_like_own_gateway(const GuestInterface *interface);

/* Returns a new list of the MACs that are probably NICs, borrowed from the interfaces. MACs with a
 * hypervisor's prefix come first, and otherwise the guest's order is kept. by_mac leads from a Mac
 * to a GPtrArray of the interfaces that have it. */
GPtrArray *nic_guess_macs(const GPtrArray *interfaces, GTree *by_mac);
