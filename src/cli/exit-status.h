/* The command's exit statuses. Scripts depend on them. */
#pragma once

typedef enum {
    EXIT_READY = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_NOT_READY = 3,
    EXIT_TIMED_OUT = 124, /* the same as timeout(1) uses */

    /* The number of the signal is added to this, as shells do. */
    EXIT_SIGNAL_BASE = 128,
} ExitStatus;
