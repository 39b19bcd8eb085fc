/* Text that comes from outside: decoding it, and making it safe to show. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Appends text with control characters, line breaks, direction overrides and bad UTF-8 as escapes.
 * Applying it twice changes nothing more. */
void text_append_printable(GString *out, const char *text);
char *text_printable(const char *text);

/* At most max_characters of text, printable, with "..." where more followed. */
char *text_excerpt(const char *text, size_t max_characters);

/* A copy of a server's text with "***" for each run of secrets, also where they are escaped for a
 * URL or for XML. Apply it before cutting or escaping the text, which could leave part of a secret
 * unrecognized. secrets holds strings, and may be NULL. */
char *text_hide_secrets(const char *text, const GPtrArray *secrets);
bool text_has_secret(const char *text, const GPtrArray *secrets);

/* As text_excerpt(), with the secrets hidden. */
char *text_quote(const char *text, size_t max_characters, const GPtrArray *secrets);

/* text as one word for a shell, quoted only if it needs to be, so that advice can be pasted. */
char *text_shell_word(const char *text);

/* A saved file as valid UTF-8 without a byte order mark: from UTF-8, where bad bytes become U+FFFD,
 * or from UTF-16 with a mark. NUL bytes are kept. Fails with REASON_BAD_REPLY. */
GString *text_decode(const void *data, size_t size, GError **error);

/* Skips a byte order mark. That of UTF-16 too: a shell's "$(cat FILE)" drops the NUL bytes, which
 * leaves the mark and plain ASCII. */
const char *text_after_mark(const char *text);

/* A value as it was pasted, without a byte order mark or anything invisible around it. */
char *text_trimmed(const char *text);
