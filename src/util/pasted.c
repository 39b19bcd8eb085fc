/* Cleans passwords and fingerprints that a user has pasted. */
#include "util/pasted.h"

#include "util/reason.h"
#include "util/text.h"

#include <string.h>

enum {
    FINGERPRINT_DIGITS = 64
};

char *pasted_password(const char *text)
{
    const char *password = text_after_mark(text);
    size_t length = strlen(password);

    while (length > 0 && (password[length - 1] == '\n' || password[length - 1] == '\r'))
        length--;
    return g_strndup(password, length);
}

char *pasted_fingerprint(const char *text, GError **error)
{
    const char *equals = strrchr(text, '=');
    g_autoptr(GString) digits = g_string_new(equals ? equals + 1 : text);
    g_string_replace(digits, ":", "", 0);

    if (digits->len != FINGERPRINT_DIGITS ||
        strspn(digits->str, "0123456789abcdefABCDEF") != FINGERPRINT_DIGITS) {
        refuse_usage(error, text, "is not a SHA-256 fingerprint: 64 hex digits, colons optional");
        return NULL;
    }
    return g_ascii_strdown(digits->str, -1);
}
