/* MAC addresses, as plain values. */
#include "util/mac.h"

#include <glib.h>
#include <string.h>

static bool read_byte(const char **cursor, uint8_t *byte)
{
    if (!g_ascii_isxdigit(**cursor))
        return false;

    int value = g_ascii_xdigit_value(*(*cursor)++);
    if (g_ascii_isxdigit(**cursor))
        value = value * 16 + g_ascii_xdigit_value(*(*cursor)++);
    *byte = (uint8_t)value;
    return true;
}

bool mac_parse(const char *text, Mac *mac)
{
    Mac parsed;
    for (size_t i = 0; i < sizeof parsed.bytes; i++) {
        if (i > 0) {
            if (*text != ':' && *text != '-')
                return false;
            text++;
        }
        if (!read_byte(&text, &parsed.bytes[i]))
            return false;
    }
    if (*text != '\0')
        return false;

    *mac = parsed;
    return true;
}

MacText mac_text(const Mac *mac)
{
    const uint8_t *b = mac->bytes;
    MacText result;
    g_snprintf(result.text, sizeof result.text, "%02x:%02x:%02x:%02x:%02x:%02x", b[0], b[1], b[2],
               b[3], b[4], b[5]);
    return result;
}

int mac_compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Mac));
}

bool mac_equal(const Mac *a, const Mac *b)
{
    return mac_compare(a, b) == 0;
}

bool mac_is_zero(const Mac *mac)
{
    static const Mac zero;
    return mac_equal(mac, &zero);
}

uint64_t mac_to_eui64(const Mac *mac)
{
    const uint8_t *b = mac->bytes;
    const uint8_t expanded[8] = { b[0] ^ 0x02, b[1], b[2], 0xff, 0xfe, b[3], b[4], b[5] };
    uint64_t big_endian = 0;

    memcpy(&big_endian, expanded, sizeof big_endian);
    return GUINT64_FROM_BE(big_endian);
}
