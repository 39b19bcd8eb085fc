/* Gives each rule of a condition an address of its own. Taking the first address that fits is not
 * enough, since it may be the only one that fits a later rule. This is a bipartite matching. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t RuleSet;
#define RULE_BIT(rule) (UINT64_C(1) << (rule))

/* fits[a] is the set of rules that address a meets, and the addresses stand best first. If every
 * rule can have an address of its own, this sets chosen[rule] to that address's index and returns
 * true. Rule 0 gets the best address that still leaves one for each other rule, then rule 1, and so
 * on. */
bool matcher_assign(const RuleSet *fits, size_t n_addresses, size_t n_rules, size_t *chosen);
