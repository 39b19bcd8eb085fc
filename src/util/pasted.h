/* Cleans passwords and fingerprints that a user has pasted, or read from a file into a variable. */
#pragma once

#include <glib.h>

/* Copies a password without the byte order mark and the line ends that a file leaves around it.
 * Spaces stay, since they may be a part of the password. */
char *pasted_password(const char *text);

/* Gives a SHA-256 fingerprint as 64 lower-case hex digits, or fails with USAGE_ERROR. The text may
 * have colons and capitals, or be the whole line that "openssl x509 -fingerprint" prints. */
char *pasted_fingerprint(const char *text, GError **error);
