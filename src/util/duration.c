/* Spans of time, as people write them. */
#include "util/duration.h"

#include "util/reason.h"
#include "util/text.h"

#include <string.h>

enum {
    SECOND = 1000,
    MINUTE = 60 * SECOND,
    HOUR = 60 * MINUTE
};

/* "ms" must be tried before "m", with which it starts. */
static const struct {
    const char *name;
    int milliseconds;
} units[] = { { "h", HOUR }, { "ms", 1 }, { "m", MINUTE }, { "s", SECOND } };

/* Reads digits with at most one point. strtod() alone would also take signs, exponents and
 * "inf". */
static bool read_number(const char **cursor, double *number)
{
    const size_t length = strspn(*cursor, "0123456789.");
    g_autofree char *digits = g_strndup(*cursor, length);
    char *end = NULL;

    *number = g_ascii_strtod(digits, &end);
    *cursor += length;
    return length > 0 && *end == '\0';
}

static int read_unit(const char **cursor)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_str_has_prefix(*cursor, units[i].name)) {
            *cursor += strlen(units[i].name);
            return units[i].milliseconds;
        }
    }
    return 0;
}

static bool read_duration(const char *text, double *total)
{
    const char *cursor = text;
    *total = 0;
    do {
        const bool first = cursor == text;
        double number = 0;
        if (!read_number(&cursor, &number))
            return false;

        const int unit = first && *cursor == '\0' ? SECOND : read_unit(&cursor);
        if (unit == 0)
            return false;
        *total += number * unit;
    } while (*cursor);
    return true;
}

bool duration_parse(const char *text, uint64_t *milliseconds, GError **error)
{
    g_autofree char *trimmed = text_trimmed(text);
    double total = 0;

    if (!read_duration(trimmed, &total))
        return refuse_usage(error, text, "is not a time, such as 90, 500ms, 1.5m or 2m30s");
    if (total > (double)MAX_DURATION_MS)
        return refuse_usage(error, text, "is longer than the limit of 100 years");

    /* Zero means "no limit", so the shortest of times must not round to it. */
    *milliseconds = total > 0 && total < 1 ? 1 : (uint64_t)(total + 0.5);
    return true;
}

void duration_append(GString *out, uint64_t milliseconds)
{
    if (milliseconds < SECOND) {
        g_string_append_printf(out, "%ums", (unsigned)milliseconds);
        return;
    }

    const unsigned hours = milliseconds / HOUR;
    const unsigned minutes = milliseconds % HOUR / MINUTE;
    const unsigned tenths = milliseconds % MINUTE / 100;
    if (hours > 0)
        g_string_append_printf(out, "%uh", hours);
    if (minutes > 0)
        g_string_append_printf(out, "%um", minutes);
    if (tenths % 10 != 0)
        g_string_append_printf(out, "%u.%us", tenths / 10, tenths % 10);
    else if (tenths > 0)
        g_string_append_printf(out, "%us", tenths / 10);
}
