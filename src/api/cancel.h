/* A GuestipCancel is an eventfd that is written and never read. Writing is safe in a signal
 * handler, and the descriptor then stays readable for every wait that watches it. */
#pragma once

#include <guestip.h>

/* Returns a new descriptor that is readable once cancel has been triggered, or -1 with errno set. A
 * wait has its own, so that the caller may free cancel first. */
int cancel_open_fd(const GuestipCancel *cancel);
