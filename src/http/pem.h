/* Certificates as text. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The DER of the next certificate at *cursor, which is moved past it; NULL if there is none. Line
 * ends and indentation don't matter. */
GBytes *pem_next_certificate(const char **cursor);

/* Appends a file's certificates as clean PEM, however it was saved. Gives NULL, or else what is
 * wrong with it, such as "holds no certificate". */
const char *pem_collect_certificates(GString *pem, GBytes *content);

/* Whether the content holds what was collected from it letter for letter, and no other PEM. */
bool pem_is_verbatim(const GString *pem, GBytes *content);
