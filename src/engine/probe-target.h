/* Working out where this host must connect in order to reach a port of a guest.
 *
 * Usually that is the guest's own address. But a guest behind user-mode NAT can be reached only
 * through a forwarded port. And passt gives a guest the host's own address, at which the host's own
 * server would answer. */
#pragma once

#include "core/guest.h"
#include "engine/port-probe.h"

/* target comes with the guest's address and port, which are replaced if they are forwarded. Returns
 * false if no connection would lead to the guest, so that whatever answered would be another
 * machine. */
bool probe_target_find(const Guest *guest, const GuestAddress *address, ProbeTarget *target);
