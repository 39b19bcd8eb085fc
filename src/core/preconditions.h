/* What stands in a VM's way whatever its addresses are. Each function gives an error that carries
 * the reason, or NULL. */
#pragma once

#include "core/guest.h"

/* One that no waiting can remove. */
GError *find_lasting_obstacle(const Criteria *criteria, const Evidence *evidence,
                              const Guest *guest);

/* One that may pass. */
GError *find_present_obstacle(const Criteria *criteria, const Evidence *evidence,
                              const Guest *guest);
