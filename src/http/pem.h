/* Finds X.509 certificates in text and in files, and writes them as the plain PEM that libcurl
 * takes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Decodes the next PEM certificate at *cursor to DER, and moves the cursor past it. Gives NULL if
 * there is none. Line ends and indentation do not matter. */
GBytes *pem_next_certificate(const char **cursor);

/* Appends a file's certificates to pem. The file is one certificate in DER, or PEM among any other
 * text, in UTF-8 or in UTF-16 with a byte order mark. Gives NULL on success, and otherwise a phrase
 * such as "holds no certificate". */
const char *pem_collect_certificates(GString *pem, GBytes *content);

/* Tells whether the file's content has the collected PEM byte for byte, and no other PEM block. */
bool pem_is_verbatim(const GString *pem, GBytes *content);
