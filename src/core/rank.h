/* Which of a NIC's addresses a user would rather have. */
#pragma once

#include "core/guest.h"

/* Sorts the group's candidates, the best first. Ties stay in the order reported. */
void rank_candidates(Group *group);
