/* A way to end waits that a signal handler may use: an eventfd that is written and never read. */
#pragma once

#include <guestip.h>

/* A new descriptor that is readable once cancel has been triggered, or -1 with errno set. */
int cancel_open_fd(const GuestipCancel *cancel);
