/* Spans of time, as people write them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A century, so that sums of times in microseconds cannot overflow. */
#define MAX_DURATION_MS (UINT64_C(100) * 365 * 24 * 3600 * 1000)

/* Seconds, or like "500ms", "1.5m", "2m30s". Fails with USAGE_ERROR. */
bool duration_parse(const char *text, uint64_t *milliseconds, GError **error);

/* Such as "700ms", "1.5s" or "2m30s". */
void duration_append(GString *out, uint64_t milliseconds);
