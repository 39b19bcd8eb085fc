/* A rule: what one wanted address must be like. It never changes, and may be shared. */
#pragma once

#include "util/address.h"

typedef struct {
    Family family;
    char *text;
    GArray *accepted; /* network sets; with no accept block, all that is not rejected is taken */
    GArray *rejected;
} Rule;

/* Reads blocks joined by commas. earlier holds the rules that "!*" refers to, and may be NULL.
 * Fails with USAGE_ERROR. */
Rule *rule_parse(Family family, const char *text, const GPtrArray *earlier, GError **error);

Rule *rule_ref(Rule *rule);
void rule_unref(void *rule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rule, rule_unref)

bool rule_takes_family(const Rule *rule, Family family);
bool rule_accepts(const Rule *rule, const Address *address);
