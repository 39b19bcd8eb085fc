/* Writing JSON that is safe to show on a terminal. A key is NULL in an array and at the top. */
#pragma once

#include <glib.h>
#include <guestip.h>

/* Starts or ends an object or an array, with the given bracket. */
void json_writer_open(GString *out, const char *key, char bracket);
void json_writer_close(GString *out, char bracket);

/* NULL is written as null. */
void json_writer_add_string(GString *out, const char *key, const char *value);

/* The object that `--format json` and `watch` print. */
void json_writer_append_result(GString *out, const GuestipResult *result);
