/* Judging an agent's reply through the public API, for the targets that end in a verdict. */
#pragma once

#include "fuzz.h"

/* Asserts what guestip.h promises of the result. Gives the reported addresses, joined by spaces, or
 * else the reason. */
char *judge(const GuestipRequest *request, const void *reply, size_t size);
