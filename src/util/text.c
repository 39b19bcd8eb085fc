/* Text that comes from outside: decoding it, and making it safe to show. */
#include "util/text.h"

#include "util/reason.h"

#include <string.h>

static const char utf8_mark[] = "\xef\xbb\xbf";
static const char replacement_character[] = "\xef\xbf\xbd";

static bool is_printable(gunichar character)
{
    const GUnicodeType type = g_unichar_type(character);
    return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT &&
           type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

/* Appends one character, escaped if necessary, and returns where the next one starts. */
static const char *append_character(GString *out, const char *text)
{
    if (g_ascii_isprint(*text)) {
        g_string_append_c(out, *text);
        return text + 1;
    }

    const gunichar character = g_utf8_get_char_validated(text, -1);
    if (character < 0x80 || !g_unichar_validate(character)) {
        g_string_append_printf(out, "\\x%02x", (unsigned char)*text);
        return text + 1;
    }

    if (is_printable(character))
        g_string_append_unichar(out, character);
    else
        g_string_append_printf(out, "\\u%04x", character);
    return g_utf8_next_char(text);
}

void text_append_printable(GString *out, const char *text)
{
    while (*text)
        text = append_character(out, text);
}

char *text_printable(const char *text)
{
    return text_excerpt(text, G_MAXSIZE);
}

char *text_excerpt(const char *text, size_t max_characters)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; *text && i < max_characters; i++)
        text = append_character(out, text);
    if (*text)
        g_string_append(out, "...");
    return g_string_free(out, false);
}

static void mark_occurrences(const char *text, const char *secret, bool *is_secret)
{
    const size_t length = strlen(secret);

    for (const char *at = strstr(text, secret); length > 0 && at; at = strstr(at + 1, secret))
        memset(is_secret + (at - text), true, length);
}

static void mark_spellings(const char *text, const char *secret, bool *is_secret)
{
    g_autofree char *for_url = g_uri_escape_string(secret, NULL, false);
    g_autofree char *for_xml =
        g_utf8_validate(secret, -1, NULL) ? g_markup_escape_text(secret, -1) : g_strdup("");

    mark_occurrences(text, secret, is_secret);
    mark_occurrences(text, for_url, is_secret);
    mark_occurrences(text, for_xml, is_secret);
}

/* Every secret is marked before any is replaced, since one may contain or overlap another. */
char *text_hide_secrets(const char *text, const GPtrArray *secrets)
{
    g_autofree bool *is_secret = g_new0(bool, strlen(text) + 1);
    GString *out = g_string_new(NULL);

    for (guint i = 0; secrets && i < secrets->len; i++)
        mark_spellings(text, secrets->pdata[i], is_secret);

    for (size_t i = 0; text[i]; i++) {
        if (!is_secret[i])
            g_string_append_c(out, text[i]);
        else if (!is_secret[i + 1])
            g_string_append(out, "***");
    }
    return g_string_free(out, false);
}

bool text_has_secret(const char *text, const GPtrArray *secrets)
{
    g_autofree char *hidden = text_hide_secrets(text, secrets);
    return strcmp(hidden, text) != 0;
}

char *text_quote(const char *text, size_t max_characters, const GPtrArray *secrets)
{
    g_autofree char *hidden = text_hide_secrets(text, secrets);
    return text_excerpt(hidden, max_characters);
}

char *text_shell_word(const char *text)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.,:/@=+";
    return *text && text[strspn(text, plain)] == '\0' ? g_strdup(text) : g_shell_quote(text);
}

static bool starts_with(const void *data, size_t size, const char *mark)
{
    return size >= strlen(mark) && memcmp(data, mark, strlen(mark)) == 0;
}

/* g_utf8_make_valid() would hide NUL bytes, which are the sign of a damaged file. */
static GString *repair_utf8(const char *text, size_t size)
{
    GString *out = g_string_sized_new(size);
    const char *const end = text + size;
    const char *bad = NULL;

    while (!g_utf8_validate_len(text, end - text, &bad)) {
        g_string_append_len(out, text, bad - text);
        if (*bad == '\0')
            g_string_append_c(out, '\0');
        else
            g_string_append(out, replacement_character);
        text = bad + 1;
    }
    return g_string_append_len(out, text, end - text);
}

/* Returns how many bytes the first character takes, or 0 if it is broken or cut off. */
static size_t read_utf16_character(const guint8 *bytes, size_t size, bool big_endian,
                                   gunichar *character)
{
    const size_t high = big_endian ? 0 : 1;
    gunichar2 units[2] = { 0 };

    for (size_t i = 0; i < G_N_ELEMENTS(units) && 2 * i + 1 < size; i++)
        units[i] = bytes[2 * i + high] << 8 | bytes[2 * i + 1 - high];

    if (units[0] >= 0xd800 && units[0] < 0xdc00 && units[1] >= 0xdc00 && units[1] < 0xe000) {
        *character = 0x10000 + ((units[0] - 0xd800) << 10) + (units[1] - 0xdc00);
        return 4;
    }
    *character = units[0];
    return size >= 2 && g_unichar_validate(*character) ? 2 : 0;
}

/* g_convert() needs one of glibc's modules for UTF-16, which a host of the archive may lack, and
 * g_utf16_to_utf8() would silently stop at a NUL. */
static GString *decode_utf16(const char *data, size_t size, bool big_endian, GError **error)
{
    g_autoptr(GString) text = g_string_sized_new(size / 2);

    for (size_t at = 0; at < size;) {
        gunichar character = 0;
        const size_t length =
            read_utf16_character((const guint8 *)data + at, size - at, big_endian, &character);

        if (length == 0) {
            g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                        "The text starts as UTF-16, but is broken or cut off at byte %zu.", at + 2);
            return NULL;
        }
        g_string_append_unichar(text, character);
        at += length;
    }
    return g_steal_pointer(&text);
}

GString *text_decode(const void *data, size_t size, GError **error)
{
    const char *bytes = size > 0 ? data : "";

    if (starts_with(bytes, size, "\xff\xfe"))
        return decode_utf16(bytes + 2, size - 2, false, error);
    if (starts_with(bytes, size, "\xfe\xff"))
        return decode_utf16(bytes + 2, size - 2, true, error);

    const size_t skipped = starts_with(bytes, size, utf8_mark) ? strlen(utf8_mark) : 0;
    return repair_utf8(bytes + skipped, size - skipped);
}

const char *text_after_mark(const char *text)
{
    if (g_str_has_prefix(text, "\xff\xfe") || g_str_has_prefix(text, "\xfe\xff"))
        return text + 2;
    return g_str_has_prefix(text, utf8_mark) ? text + strlen(utf8_mark) : text;
}

/* Web pages add no-break and zero-width spaces. */
static bool starts_invisibly(const char *text)
{
    const gunichar character = g_utf8_get_char_validated(text, -1);
    return g_unichar_validate(character) &&
           (g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_FORMAT);
}

char *text_trimmed(const char *text)
{
    const char *start = text_after_mark(text);
    while (starts_invisibly(start))
        start = g_utf8_next_char(start);

    const char *end = start;
    for (const char *at = start; *at;) {
        if (starts_invisibly(at))
            at = g_utf8_next_char(at);
        else
            end = ++at;
    }
    return g_strndup(start, end - start);
}
