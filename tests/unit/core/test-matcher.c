/* The matcher, which gives each rule an address of its own. It is compared with a search that tries
 * every assignment. */
#include "core/matcher.h"
#include "util/input-limits.h"

#include <glib.h>

enum {
    MOST_RULES = 6,
    MOST_ADDRESSES = 9
};

typedef struct {
    RuleSet fits[MOST_ADDRESSES];
    size_t n_addresses;
    size_t n_rules;
} Problem;

/* Tries assignments in lexicographic order, so the first that it finds is the one wanted. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool brute_force(const Problem *problem, size_t rule, unsigned taken, size_t *chosen)
{
    if (rule == problem->n_rules)
        return true;

    for (size_t address = 0; address < problem->n_addresses; address++) {
        if (taken & 1U << address || !(problem->fits[address] & RULE_BIT(rule)))
            continue;
        chosen[rule] = address;
        if (brute_force(problem, rule + 1, taken | 1U << address, chosen))
            return true;
    }
    return false;
}

static Problem random_problem(GRand *random)
{
    const double density = g_rand_double(random);
    Problem problem = { .n_addresses = g_rand_int_range(random, 0, MOST_ADDRESSES + 1) };

    problem.n_rules = g_rand_int_range(random, 1, MOST_RULES + 1);
    for (size_t address = 0; address < problem.n_addresses; address++) {
        for (size_t rule = 0; rule < problem.n_rules; rule++)
            problem.fits[address] |= g_rand_double(random) < density ? RULE_BIT(rule) : 0;
    }
    return problem;
}

static void test_agrees_with_brute_force(void)
{
    enum {
        ROUNDS = 50000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int n_met = 0;

    for (int round = 0; round < ROUNDS; round++) {
        const Problem problem = random_problem(random);
        size_t expected[MOST_RULES] = { 0 };
        size_t chosen[MOST_RULES] = { 0 };
        const bool met = brute_force(&problem, 0, 0, expected);

        g_assert_cmpint(matcher_assign(problem.fits, problem.n_addresses, problem.n_rules, chosen),
                        ==, met);
        if (met)
            g_assert_cmpmem(chosen, sizeof chosen, expected, sizeof expected);
        n_met += met;
    }
    g_assert_cmpint(n_met, >, ROUNDS / 4);
    g_assert_cmpint(n_met, <, ROUNDS * 3 / 4);
}

/* Rule n takes addresses 0 to 63 - n, so each rule must leave its best ones to the later rules. */
static void test_most_rules_each_yielding(void)
{
    RuleSet fits[MAX_RULES];
    size_t chosen[MAX_RULES];

    for (size_t address = 0; address < MAX_RULES; address++)
        fits[address] = UINT64_MAX >> address;

    g_assert_true(matcher_assign(fits, MAX_RULES, MAX_RULES, chosen));
    for (size_t rule = 0; rule < MAX_RULES; rule++)
        g_assert_cmpuint(chosen[rule], ==, MAX_RULES - 1 - rule);
}

/* Backtracking would try 63! assignments. */
static void test_one_address_short(void)
{
    RuleSet fits[MAX_RULES] = { 0 };
    size_t chosen[MAX_RULES];

    for (size_t address = 1; address < MAX_RULES; address++)
        fits[address] = UINT64_MAX;
    g_assert_false(matcher_assign(fits, MAX_RULES, MAX_RULES, chosen));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/matcher/brute-force", test_agrees_with_brute_force);
    g_test_add_func("/matcher/most-rules", test_most_rules_each_yielding);
    g_test_add_func("/matcher/one-short", test_one_address_short);
    return g_test_run();
}
