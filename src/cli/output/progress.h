/* The progress that standard error shows during a wait. On a terminal it is a few lines that are
 * redrawn and finally erased. Elsewhere it is a line for each change. */
#pragma once

#include "cli/invocation.h"

typedef struct Progress Progress;

Progress *progress_new(const Invocation *invocation);
void progress_free(Progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, progress_free)

/* These take a VM's latest result, and its final one. `serial` is the VM's number in the wait. */
void progress_change(Progress *progress, size_t serial, const GuestipResult *result);
void progress_finish(Progress *progress, size_t serial, const GuestipResult *result);

/* Redraws the terminal if that is due. Returns the milliseconds until the next redraw, or -1 if
 * there is nothing to draw. */
int progress_refresh(Progress *progress);

/* Prints a line of --verbose, with the time of day in front. */
void progress_trace(const char *text);
