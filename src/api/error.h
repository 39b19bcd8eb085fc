/* The public error: a GError that the caller can read without GLib. */
#pragma once

#include <glib.h>
#include <guestip.h>

/* Takes over cause, which may be NULL, and returns whether it is. */
bool error_hand_out(GuestipError **error, GError *cause);

/* These return false. */
bool error_set_invalid(GuestipError **error, const char *message);
bool error_set_from_errno(GuestipError **error, const char *doing);
