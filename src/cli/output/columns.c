/* Measuring and cutting printable UTF-8 text by the columns that it takes on a terminal. */
#include "cli/output/columns.h"

#include <string.h>

static size_t character_width(const char *text)
{
    const gunichar character = g_utf8_get_char(text);
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

size_t columns_count(const char *text)
{
    size_t width = 0;
    for (const char *c = text; *c; c = g_utf8_next_char(c))
        width += character_width(c);
    return width;
}

void columns_append_clipped(GString *out, const char *text, size_t width)
{
    static const char ellipsis[] = "...";

    if (columns_count(text) <= width) {
        g_string_append(out, text);
        return;
    }
    if (width < strlen(ellipsis))
        return;

    const char *end = text;
    for (size_t used = strlen(ellipsis); used + character_width(end) <= width;) {
        used += character_width(end);
        end = g_utf8_next_char(end);
    }
    g_string_append_len(out, text, end - text);
    g_string_append(out, ellipsis);
}
