/* Certificates as text. */
#pragma once

#include <glib.h>

/* The DER of the next certificate at *cursor, which is moved past it; NULL if there is none. Line
 * ends and indentation don't matter. */
GBytes *pem_next_certificate(const char **cursor);

/* Appends a file's certificates as clean PEM, however it was saved. Gives NULL, or else what is
 * wrong with it, such as "holds no certificate". */
const char *pem_collect_certificates(GString *pem, const GByteArray *content);
