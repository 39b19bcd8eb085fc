/* Gives each rule an address of its own, by augmenting paths (Kuhn's algorithm). */
#include "core/matcher.h"

#include "util/input-limits.h"

#include <glib.h>

#define NOBODY SIZE_MAX

typedef struct {
    size_t n_rules;

    /* Each rule's best addresses. The other rules can take only n_rules - 1 of them, so it never
     * needs more than n_rules, and the search does not grow with the guest's list. */
    size_t options[MAX_RULES][MAX_RULES];
    size_t n_options[MAX_RULES];

    size_t *chosen;
    size_t *holder; /* by address: the rule that has chosen it */
} Matching;

static void list_options(Matching *matching, const RuleSet *fits, size_t n_addresses)
{
    for (size_t rule = 0; rule < matching->n_rules; rule++) {
        size_t count = 0;
        for (size_t address = 0; address < n_addresses && count < matching->n_rules; address++) {
            if (fits[address] & RULE_BIT(rule))
                matching->options[rule][count++] = address;
        }
        matching->n_options[rule] = count;
    }
}

static void choose(Matching *matching, size_t rule, size_t address)
{
    matching->chosen[rule] = address;
    matching->holder[address] = rule;
}

static bool find_address(Matching *matching, size_t rule, RuleSet *pinned);

/* Gives the address to the rule if it is free, or if the rule that holds it can move to another. A
 * pinned rule may not move. */
// NOLINTNEXTLINE(misc-no-recursion): each level pins one more rule
static bool try_address(Matching *matching, size_t rule, size_t address, RuleSet *pinned)
{
    const size_t holder = matching->holder[address];
    if (holder != NOBODY && (*pinned & RULE_BIT(holder) || !find_address(matching, holder, pinned)))
        return false;

    choose(matching, rule, address);
    return true;
}

/* Tries the options best first, and changes nothing if it fails. A rule that could not move stays
 * pinned, since it would fare no better later in the same search. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool find_address(Matching *matching, size_t rule, RuleSet *pinned)
{
    *pinned |= RULE_BIT(rule);
    for (size_t i = 0; i < matching->n_options[rule]; i++) {
        if (try_address(matching, rule, matching->options[rule][i], pinned))
            return true;
    }
    return false;
}

static bool satisfy_all(Matching *matching)
{
    for (size_t rule = 0; rule < matching->n_rules; rule++) {
        RuleSet pinned = 0;
        if (!find_address(matching, rule, &pinned))
            return false;
    }
    return true;
}

/* Improves a complete matching. Each rule in turn gives up its address and chooses again, and may
 * move only later rules. This cannot fail, since it can always take back what it had. */
static void favour_earlier_rules(Matching *matching)
{
    for (size_t rule = 0; rule < matching->n_rules; rule++) {
        RuleSet pinned = RULE_BIT(rule) - 1;
        matching->holder[matching->chosen[rule]] = NOBODY;
        find_address(matching, rule, &pinned);
    }
}

bool matcher_assign(const RuleSet *fits, size_t n_addresses, size_t n_rules, size_t *chosen)
{
    if (n_addresses < n_rules)
        return false;

    g_autofree size_t *holder = g_new(size_t, n_addresses);
    for (size_t address = 0; address < n_addresses; address++)
        holder[address] = NOBODY;

    g_autofree Matching *matching = g_new(Matching, 1);
    matching->n_rules = n_rules;
    matching->chosen = chosen;
    matching->holder = holder;
    list_options(matching, fits, n_addresses);

    if (!satisfy_all(matching))
        return false;
    favour_earlier_rules(matching);
    return true;
}
