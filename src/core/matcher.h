/* Giving each rule an address of its own: a bipartite matching. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t RuleSet;
#define RULE_BIT(rule) (UINT64_C(1) << (rule))

/* fits[a] is the set of rules that address a meets; the addresses stand best first. If every rule
 * can have an address of its own, sets chosen[rule] to it and returns true. Rule 0 gets the best
 * address that leaves the rest satisfiable, then rule 1, and so on. */
bool matcher_assign(const RuleSet *fits, size_t n_addresses, size_t n_rules, size_t *chosen);
