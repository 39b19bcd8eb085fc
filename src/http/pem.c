/* Converts certificates between DER and PEM. */
#include "http/pem.h"

#include "util/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static const char pem_begin[] = "-----BEGIN CERTIFICATE-----";
static const char pem_end[] = "-----END CERTIFICATE-----";

enum {
    PEM_LINE_LENGTH = 64
};

GBytes *pem_next_certificate(const char **cursor)
{
    const char *begin = strstr(*cursor, pem_begin);
    const char *end = begin ? strstr(begin + strlen(pem_begin), pem_end) : NULL;
    if (!end)
        return NULL;

    begin += strlen(pem_begin);
    g_autofree char *base64 = g_strndup(begin, end - begin);
    gsize size = 0;
    guchar *der = g_base64_decode(base64, &size);
    *cursor = end;
    return g_bytes_new_take(der, size);
}

/* A certificate is an ASN.1 sequence whose length takes one or two bytes. This checks only that the
 * length matches the size, and leaves the rest to the TLS library. */
static bool looks_like_der(const uint8_t *bytes, size_t size)
{
    if (size < 4 || bytes[0] != 0x30)
        return false;
    if (bytes[1] == 0x81)
        return size == 3U + bytes[2];
    return bytes[1] == 0x82 && size == 4U + bytes[2] * 256U + bytes[3];
}

static void append_pem(GString *pem, const uint8_t *der, size_t size)
{
    g_autofree char *base64 = g_base64_encode(der, size);
    const size_t length = strlen(base64);

    g_string_append_printf(pem, "%s\n", pem_begin);
    for (size_t i = 0; i < length; i += PEM_LINE_LENGTH) {
        g_string_append_len(pem, base64 + i, MIN(length - i, PEM_LINE_LENGTH));
        g_string_append_c(pem, '\n');
    }
    g_string_append_printf(pem, "%s\n", pem_end);
}

const char *pem_collect_certificates(GString *pem, GBytes *content)
{
    size_t length = 0;
    const void *data = g_bytes_get_data(content, &length);

    if (looks_like_der(data, length)) {
        append_pem(pem, data, length);
        return NULL;
    }

    g_autoptr(GString) text = text_decode(data, length, NULL);
    if (!text)
        return "starts as UTF-16, but is broken";
    if (strlen(text->str) != text->len)
        return "is neither PEM nor DER; if it is UTF-16, it needs a byte order mark";

    const char *cursor = text->str;
    for (;;) {
        g_autoptr(GBytes) certificate = pem_next_certificate(&cursor);
        if (!certificate)
            break;

        gsize size = 0;
        const uint8_t *der = g_bytes_get_data(certificate, &size);
        if (!looks_like_der(der, size))
            return "holds a damaged certificate";
        append_pem(pem, der, size);
    }
    if (strstr(cursor, pem_begin))
        return "holds a certificate that is cut off";
    return pem->len > 0 ? NULL : "holds no certificate";
}

bool pem_is_verbatim(const GString *pem, GBytes *content)
{
    size_t length = 0;
    const void *data = g_bytes_get_data(content, &length);

    g_autofree char *text = g_strndup(data, length);
    const char *expected = pem->str;

    for (const char *block = text; (block = strstr(block, "-----BEGIN"));) {
        const char *end = strstr(expected, pem_end);
        const size_t size = end ? end - expected + strlen(pem_end) + strlen("\n") : 0;
        const bool starts_line = block == text || block[-1] == '\n';
        if (!end || !starts_line || strncmp(block, expected, size) != 0)
            return false;
        block += size;
        expected += size;
    }
    return *expected == '\0';
}
