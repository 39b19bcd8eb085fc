/* What standard error shows while VMs are waited for. */
#pragma once

#include "cli/invocation.h"

typedef struct Progress Progress;

Progress *progress_new(const Invocation *invocation);
void progress_free(Progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, progress_free)

/* Take a VM's latest result, and its final one. */
void progress_change(Progress *progress, size_t serial, const GuestipResult *result);
void progress_finish(Progress *progress, size_t serial, const GuestipResult *result);

/* Redraws the terminal if that is due. Returns the milliseconds until it next is, or -1. */
int progress_refresh(Progress *progress);

/* Prints a line of -v, after the time of day. */
void progress_trace(const char *text);
