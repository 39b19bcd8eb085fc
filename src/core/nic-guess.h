/* Telling a guest's NICs from its bridges and tunnels, where nothing lists the NICs. */
#pragma once

#include "core/guest.h"

/* Whether it is named like a container's or a tunnel's. */
bool interface_looks_virtual(const GuestInterface *interface);

/* Whether it looks like the gateway of a network inside the guest: x.y.z.1 on a random MAC. */
bool interface_looks_like_own_gateway(const GuestInterface *interface);

/* The MACs that are probably NICs, as a new GPtrArray of borrowed Mac, the likeliest first. */
GPtrArray *guess_nic_macs(const Guest *guest);
