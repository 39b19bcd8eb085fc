/* The state that the whole process shares: its descriptors, and the signals that end it. */
#pragma once

#include <guestip.h>

/* Call first, before any descriptor is opened. */
void process_prepare(void);

/* From now on SIGINT and SIGTERM trigger the returned object, which lasts until exit. */
GuestipCancel *process_catch_signals(GuestipError **error);

/* The first signal that was caught, or 0. */
int process_caught_signal(void);

/* Readable once a signal was caught, so that a poll() cannot miss one. */
int process_signal_fd(void);

/* From now on SIGINT, SIGTERM and SIGPIPE end the process, as they do most programs. One that has
 * been caught already ends it now. */
void process_release_signals(void);

/* What main() returns: status, unless a signal was caught. */
int process_finish(int status);
