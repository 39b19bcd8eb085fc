/* Handles text from guests, servers and users: it decodes the text, hides secrets in it, and makes
 * it printable. Printable text is valid UTF-8 that cannot control a terminal or forge a line of
 * output. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Each writes control characters, line breaks, direction overrides and bad UTF-8 as escapes such as
 * "\x1b". Text that is printable already is not changed. */
void text_append_printable(GString *out, const char *text);
char *text_printable(const char *text);

/* Returns a printable copy of at most max_characters of the text, with "..." if there was more. */
char *text_excerpt(const char *text, size_t max_characters);

/* Returns a copy of a server's text with "***" in place of each secret, even where the secret is
 * escaped for a URL or for XML. Call it before cutting or escaping the text, which could leave part
 * of a secret unrecognized. secrets holds strings, and may be NULL. */
char *text_hide_secrets(const char *text, const GPtrArray *secrets);
bool text_has_secret(const char *text, const GPtrArray *secrets);

/* Hides the secrets, and then works like text_excerpt(). */
char *text_quote(const char *text, size_t max_characters, const GPtrArray *secrets);

/* Returns the text as one word for a shell, quoted only if necessary, so that advice can be
 * pasted. */
char *text_shell_word(const char *text);

/* Decodes a saved file to valid UTF-8 with no byte order mark. The file may be UTF-8, whose bad
 * bytes become U+FFFD, or UTF-16 with a mark. NUL bytes are kept. Broken UTF-16 fails with
 * REASON_BAD_REPLY. */
GString *text_decode(const void *data, size_t size, GError **error);

/* Returns the text after any byte order mark. UTF-16's mark is skipped too, because a shell's
 * "$(cat FILE)" drops the NUL bytes of such a file, and leaves the mark followed by plain ASCII. */
const char *text_after_mark(const char *text);

/* Returns a copy of a pasted value without a byte order mark, and without the spaces and other
 * invisible characters around it. */
char *text_trimmed(const char *text);
