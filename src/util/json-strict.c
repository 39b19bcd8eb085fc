/* Strict JSON, the same with every release of json-c. */
#include "util/json-strict.h"

#include <glib.h>

static char *mask_non_ascii(const char *text)
{
    char *masked = g_strdup(text);

    for (char *byte = masked; *byte; byte++) {
        if (*byte & 0x80)
            *byte = '?';
    }
    return masked;
}

/* In strict mode, json-c 0.18 takes every byte above 127 for a control character. So the syntax is
 * checked on a copy that has none, with the same offsets, and the text itself is read leniently. */
json_object *json_parse_strictly(json_tokener *tokener, const char *text, int length)
{
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    if (!g_str_is_ascii(text)) {
        g_autofree char *masked = mask_non_ascii(text);
        json_object_put(json_tokener_parse_ex(tokener, masked, length));
        if (json_tokener_get_error(tokener) != json_tokener_success)
            return NULL;
        json_tokener_reset(tokener);
        json_tokener_set_flags(tokener, 0);
    }
    return json_tokener_parse_ex(tokener, text, length);
}
