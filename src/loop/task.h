/* Completing a GTask.
 *
 * In guestip, a function that is given a task takes over the caller's reference to it. Each of
 * these functions therefore completes the task and then drops that reference. */
#pragma once

#include "util/reason.h"

#include <gio/gio.h>

void task_give_true(GTask *task);

/* Takes over error. */
void task_give_error(GTask *task, GError *error);

/* Completes the task with a new REASON_ERROR. */
void task_fail(GTask *task, Reason reason, const char *format, ...) G_GNUC_PRINTF(3, 4);
