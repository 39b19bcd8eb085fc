/* Makes GuestipErrors. The library uses GError inside, but its callers need not know GLib. As in
 * the public calls, error may be NULL. */
#pragma once

#include <glib.h>
#include <guestip.h>

/* Returns true if cause is NULL. Otherwise it sets *error from cause, frees cause and returns
 * false. */
bool error_propagate(GuestipError **error, GError *cause);

/* Each sets *error and returns false. `doing` completes the phrase "cannot ...". */
bool error_set_invalid(GuestipError **error, const char *message);
bool error_set_from_errno(GuestipError **error, const char *doing);
