/* Which addresses a rule accepts, which rules are refused, and the sets of networks they use. */
#include "core/network-set.h"
#include "core/rule.h"
#include "support.h"
#include "util/reason.h"

typedef struct {
    const char *path;
    Family family;
    const char *rule;
    const char *accepted;
    const char *refused;
} RuleCase;

/* Each rule is parsed as if the IPv6 rules "link" and "!private" came before it, for "!*". */
static const RuleCase rule_cases[] = {
    { "/rule/empty", FAMILY_IPV4, "", "169.254.1.1", "fd00::1" },
    { "/rule/address", FAMILY_IPV4, "10.0.0.1", "10.0.0.1", "10.0.0.2" },
    { "/rule/host-bits", FAMILY_IPV4, "10.0.0.77/25", "10.0.0.1", "10.0.0.128" },
    { "/rule/private", FAMILY_IPV4, " PRIVATE ", "172.31.0.1", "172.32.0.1" },
    { "/rule/private-172-from-16", FAMILY_IPV4, "private", "172.16.0.0", "172.15.255.255" },
    { "/rule/private-10-from", FAMILY_IPV4, "private", "10.0.0.0", "9.255.255.255" },
    { "/rule/private-10-to", FAMILY_IPV4, "private", "10.255.255.255", "11.0.0.0" },
    { "/rule/private-192-from", FAMILY_IPV4, "private", "192.168.0.0", "192.167.255.255" },
    { "/rule/private-192-to", FAMILY_IPV4, "private", "192.168.255.255", "192.169.0.0" },
    { "/rule/private-ipv6-from", FAMILY_IPV6, "private", "fc00::", "fbff::1" },
    { "/rule/private-ipv6-to", FAMILY_IPV6, "private", "fdff::1", "fe00::" },
    { "/rule/word-covers-both", FAMILY_EITHER, "private", "fd00::1", "2001:db8::1" },
    { "/rule/zeros-cover-their-own", FAMILY_EITHER, "0.0.0.0", "192.0.2.1", "fd00::1" },
    { "/rule/colons-cover-their-own", FAMILY_EITHER, "::", "fd00::1", "192.0.2.1" },
    { "/rule/link-is-ten-bits", FAMILY_IPV6, "link", "febf::1", "fec0::1" },
    { "/rule/reject-wins", FAMILY_IPV4, "!10.0.0.0/16,10.0.0.1,any", "10.1.0.1", "10.0.0.1" },
    { "/rule/rest-is-of-accept-blocks", FAMILY_IPV6, "!*", "2001:db8::1", "fe80::1" },
};

static void test_rule(const void *data)
{
    const RuleCase *row = data;
    g_autoptr(GPtrArray) earlier = g_ptr_array_new_with_free_func(rule_unref);
    g_ptr_array_add(earlier, rule_parse(FAMILY_IPV6, "link", NULL, NULL));
    g_ptr_array_add(earlier, rule_parse(FAMILY_IPV6, "!private", NULL, NULL));

    g_autoptr(Rule) rule = rule_parse(row->family, row->rule, earlier, NULL);
    const Address accepted = must_parse_address(row->accepted);
    const Address refused = must_parse_address(row->refused);
    g_assert_true(rule_accepts(rule, &accepted));
    g_assert_false(rule_accepts(rule, &refused));
}

typedef struct {
    const char *path;
    const char *rule;
    const char *quoted;
} BadRuleCase;

static const BadRuleCase bad_rule_cases[] = {
    { "/bad-rule/word", "link,privat", "'privat'" },
    { "/bad-rule/family", "!fd00::/8", "'!fd00::/8' is IPv6" },
    { "/bad-rule/empty-block", "link,,any", "'link,,any'" },
    { "/bad-rule/last-block-empty", "link,", "'link,'" },
    { "/bad-rule/twice-negated", "!!link", "'!!link'" },
    { "/bad-rule/star", "*", "'*'" },
    { "/bad-rule/netmask", "10.0.0.0/255.0.0.0", "'10.0.0.0/255.0.0.0'" },
    { "/bad-rule/long-prefix", "10.0.0.0/33", "'10.0.0.0/33'" },
    { "/bad-rule/no-prefix", "10.0.0.0/", "'10.0.0.0/'" },
};

static void test_bad_rule(const void *data)
{
    const BadRuleCase *row = data;
    g_autoptr(GError) error = NULL;

    g_assert_null(rule_parse(FAMILY_IPV4, row->rule, NULL, &error));
    g_assert_error(error, USAGE_ERROR, 0);
    assert_contains(error->message, row->quoted);
}

static Address in_small_range(unsigned host, int prefix)
{
    return (Address){ FAMILY_IPV4, prefix, { 10, 0, 0, host } };
}

static void test_set_agrees_with_a_list(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);

    for (int round = 0; round < 500; round++) {
        g_autoptr(GArray) set = network_set_new();
        Address list[10];
        for (size_t i = 0; i < G_N_ELEMENTS(list); i++) {
            const int prefix = g_rand_int_range(random, 26, 33);
            list[i] = in_small_range(g_rand_int_range(random, 0, 256), prefix);
            network_set_add(set, &list[i]);
        }

        for (unsigned host = 0; host < 256; host++) {
            const Address address = in_small_range(host, PREFIX_UNKNOWN);
            bool listed = false;
            for (size_t i = 0; i < G_N_ELEMENTS(list); i++)
                listed |= (host ^ list[i].bytes[3]) >> (32 - list[i].prefix) == 0;
            g_assert_cmpint(network_set_contains(set, &address), ==, listed);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(rule_cases, test_rule);
    ADD_CASES(bad_rule_cases, test_bad_rule);
    g_test_add_func("/network-set/against-a-list", test_set_agrees_with_a_list);
    return g_test_run();
}
