/* Reads and writes spans of time in the form that people use, such as "2m30s". */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The longest span is a century, so that sums of times in microseconds cannot overflow. */
#define MAX_DURATION_MS (UINT64_C(100) * 365 * 24 * 3600 * 1000)

/* Reads a number of seconds, or text like "500ms", "1.5m" or "2m30s". Fails with USAGE_ERROR. */
bool duration_parse(const char *text, uint64_t *milliseconds, GError **error);

/* Appends text such as "700ms", "1.5s" or "2m30s". */
void duration_append(GString *out, uint64_t milliseconds);
