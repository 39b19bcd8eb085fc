/* Writes JSON on one line, in a form that is safe to show on a terminal. The functions add the
 * commas themselves. Pass a NULL key for an element of an array, and for the outermost value. */
#pragma once

#include <glib.h>
#include <guestip.h>

/* These start and end an object or an array, depending on the bracket. */
void json_writer_open(GString *out, const char *key, char bracket);
void json_writer_close(GString *out, char bracket);

/* A NULL value is written as null. */
void json_writer_add_string(GString *out, const char *key, const char *value);

/* Appends the object that `--format json` and `watch` print for one VM. */
void json_writer_append_result(GString *out, const GuestipResult *result);
