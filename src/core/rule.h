/* A rule says what one wanted address must be like, as in "private,!10.0.0.1". The parts between
 * the commas are its blocks. An address meets the rule if no block rejects it and, if any blocks
 * accept addresses, one of them accepts it. A rule never changes, and may be shared. */
#pragma once

#include "util/address.h"

typedef struct {
    Family family;
    char *text;
    GArray *accepted; /* a network set; if it is empty, all that is not rejected is accepted */
    GArray *rejected;
} Rule;

/* Parses a rule, or fails with USAGE_ERROR. The block "!*" rejects whatever the accepting blocks of
 * the condition's earlier rules accept. earlier lists those rules, and may be NULL. */
Rule *rule_parse(Family family, const char *text, const GPtrArray *earlier, GError **error);

Rule *rule_ref(Rule *rule);
void rule_unref(void *rule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rule, rule_unref)

bool rule_takes_family(const Rule *rule, Family family);
bool rule_accepts(const Rule *rule, const Address *address);
