/* Combining what the sources say into one list of interfaces. */
#pragma once

#include "core/guest.h"

/* A GPtrArray of GuestInterface, on no NIC yet. While the agent answers, it alone decides.
 * Otherwise each MAC and family takes the addresses that the guest has shown, or else those of the
 * source that is surest of one. */
GPtrArray *sources_combine(const Criteria *criteria, const Evidence *evidence);
