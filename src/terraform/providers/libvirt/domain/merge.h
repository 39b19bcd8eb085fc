/* Carrying an edit of the configuration into a domain's XML, and changing nothing else there. */
#pragma once

#include "util/xml.h"

/* All three are <domain> elements. `before` and `after` are what the old and the new configuration
 * would define. What differs between them is changed in `current`, which keeps whatever libvirt or
 * other people have added. A change that `current` has already is not made twice. */
void merge_definitions(xmlNode *current, const xmlNode *before, const xmlNode *after);

/* Whether two elements, either of which may be NULL, differ at most in indentation. */
bool merge_same_elements(const xmlNode *first, const xmlNode *second);
