/* Where this host must connect in order to reach a port of a guest. */
#pragma once

#include "core/guest.h"
#include "engine/port-probe.h"

/* target comes with the guest's address and port, which are replaced if they are forwarded. Returns
 * false if no connection would lead to the guest, so that whatever answered would be another. */
bool probe_target_find(const Guest *guest, const GuestAddress *address, ProbeTarget *target);
