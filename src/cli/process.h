/* The set-up of the whole process: its standard descriptors, its limit on descriptors, and the
 * signals that end it. */
#pragma once

#include <guestip.h>

/* Prepares the descriptors and ignores SIGPIPE. Call it before any descriptor is opened. */
void process_prepare(void);

/* From now on SIGINT and SIGTERM trigger the returned object, which lasts until exit. */
GuestipCancel *process_catch_signals(GuestipError **error);

/* Returns the first signal that was caught, or 0. */
int process_caught_signal(void);

/* Returns a descriptor that becomes readable once a signal was caught. A poll() that includes it
 * cannot miss a signal that comes just before the call. */
int process_signal_fd(void);

/* From now on SIGINT, SIGTERM and SIGPIPE end the process, as they do most programs. One that has
 * been caught already ends it now. */
void process_release_signals(void);

/* Returns what main() should return. That is status, unless a signal was caught. After Ctrl-C at
 * a terminal, the process dies of the signal instead. */
int process_finish(int status);
