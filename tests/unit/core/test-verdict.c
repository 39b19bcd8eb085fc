/* The verdict that follows from what the sources have seen of a VM, and how it is explained. */
#include "core/advice.h"
#include "core/explanation.h"
#include "support.h"

#define ONE_NIC "0 " MAC_A
#define TWO_NICS "0 " MAC_A "; 3 " MAC_B
#define ETH0 "eth0 " MAC_A " "
#define ETH1 "eth1 " MAC_B " "
#define OUTSIDE "- " MAC_A " "

typedef struct {
    const char *path;
    const char *machine;
    const char *outcome; /* the reason, "!" if it is final, then the matches */

    /* A source that is left out has seen nothing. An agent that is left out is silent. */
    const char *sources[N_TOPICS];
    const char *selector;
    const char *rule; /* of either family */
    const char *ignored;
    const char *gateway; /* an interface with an IPv4 default route; asks for --routable */
    bool no_agent;
    const char *words; /* in the warnings, or else in the message */
} Case;

static const Case cases[] = {
    { "/sources/agent-alone-decides", ONE_NIC, "no-address",
      .sources = { [TOPIC_AGENT] = "eth0 " MAC_A, [TOPIC_LEASE] = OUTSIDE "10.0.0.5" } },
    { "/sources/wire-before-lease", ONE_NIC, "10.0.0.6",
      .sources = { [TOPIC_WIRE] = OUTSIDE "presumed=10.0.0.6",
                   [TOPIC_LEASE] = OUTSIDE "presumed=10.0.0.5" } },
    { "/sources/the-loser-is-not-used", ONE_NIC, "rules-unmet", .rule = "10.0.0.5",
      .sources = { [TOPIC_LEASE] = OUTSIDE "presumed=10.0.0.6",
                   [TOPIC_NEIGHBOUR] = OUTSIDE "presumed=10.0.0.5" },
      .words = "a better source gives another" },
    { "/sources/all-that-are-shown-count", ONE_NIC, "10.0.0.5", .rule = "10.0.0.5",
      .sources = { [TOPIC_LEASE] = OUTSIDE "10.0.0.6", [TOPIC_NEIGHBOUR] = OUTSIDE "10.0.0.5" } },
    { "/sources/shown-before-presumed", ONE_NIC, "10.0.0.5",
      .sources = { [TOPIC_LEASE] = OUTSIDE "presumed=10.0.0.6",
                   [TOPIC_NEIGHBOUR] = OUTSIDE "10.0.0.5" } },
    { "/sources/by-family", ONE_NIC, "10.0.0.5",
      .sources = { [TOPIC_WIRE] = OUTSIDE "fd00::5", [TOPIC_LEASE] = OUTSIDE "10.0.0.5" } },
    { "/sources/link-local-hides-nothing", ONE_NIC, "fd00::5", .rule = "!link",
      .sources = { [TOPIC_WIRE] = OUTSIDE "fe80::5", [TOPIC_LEASE] = OUTSIDE "fd00::5" } },
    { "/sources/stale", ONE_NIC, "agent-silent", .words = "a lease from an earlier boot",
      .sources = { [TOPIC_LEASE] = OUTSIDE "stale=10.0.0.5" } },
    { "/sources/stale-with-no-agent", ONE_NIC, "no-address", .no_agent = true,
      .sources = { [TOPIC_LEASE] = OUTSIDE "stale=10.0.0.5" }, .words = "It has no channel." },
    { "/sources/stale-then-confirmed", ONE_NIC, "10.0.0.5",
      .sources = { [TOPIC_LEASE] = OUTSIDE "stale=10.0.0.5",
                   [TOPIC_NEIGHBOUR] = OUTSIDE "10.0.0.5" } },
    { "/sources/undated", ONE_NIC, "no-address 10.0.0.5", .words = "from this boot",
      .sources = { [TOPIC_LEASE] = OUTSIDE "undated=10.0.0.5" } },

    { "/nics/lowest-index", TWO_NICS, "10.0.0.5",
      .sources = { [TOPIC_AGENT] = ETH1 "10.0.1.5; " ETH0 "10.0.0.5" } },
    { "/nics/index-with-a-gap", TWO_NICS, "10.0.1.5", .selector = "3",
      .sources = { [TOPIC_AGENT] = ETH0 "10.0.0.5; " ETH1 "10.0.1.5" } },
    { "/nics/index-not-listed", TWO_NICS, "no-such-nic!", .selector = "1", .words = "has: 0, 3" },
    { "/nics/index-not-inferred", "", "no-such-nic", .selector = "1",
      .sources = { [TOPIC_AGENT] = ETH0 "10.0.0.5" } },
    { "/nics/link-down-left-out", ONE_NIC " down; 1 " MAC_B, "10.0.1.5", .selector = "all",
      .sources = { [TOPIC_AGENT] = ETH0 "10.0.0.5; " ETH1 "10.0.1.5" } },
    { "/nics/one-of-all-lacks-an-address", TWO_NICS, "rules-unmet", .selector = "all",
      .sources = { [TOPIC_AGENT] = ETH0 "10.0.0.5; " ETH1 "fe80::5" }, .words = "a DHCP server" },
    { "/nics/user-nat-left-out", ONE_NIC " user-nat; 1 " MAC_B, "no-address",
      .sources = { [TOPIC_AGENT] = ETH0 "10.0.2.15" }, .words = "behind user-mode NAT" },
    { "/nics/user-nat-alone", ONE_NIC " user-nat", "10.0.2.15",
      .sources = { [TOPIC_AGENT] = ETH0 "10.0.2.15" }, .words = "cannot be reached" },
    { "/nics/name-of-a-repeat", ONE_NIC, "10.0.0.5", .selector = "br0",
      .sources = { [TOPIC_AGENT] = ETH0 "10.0.0.5; br0 " MAC_A " 10.0.0.5" } },
    { "/nics/name-with-no-agent", ONE_NIC, "unsupported!", .selector = "eth0", .no_agent = true },

    { "/second-best/undeclared", ONE_NIC " 10.0.0.5", "rules-unmet 10.0.0.77",
      .sources = { [TOPIC_AGENT] = ETH0 "10.0.0.77" }, .words = "at once: -4" },
    { "/second-best/declared", ONE_NIC " 10.0.0.5", "10.0.0.5",
      .sources = { [TOPIC_AGENT] = ETH0 "10.0.0.77 10.0.0.5" } },
    { "/second-best/declared-is-ignored", ONE_NIC " 10.0.0.5", "10.0.0.77", .ignored = "10.0.0.5",
      .sources = { [TOPIC_AGENT] = ETH0 "10.0.0.77" } },
    { "/second-best/stray-before-ipv6", ONE_NIC, "rules-unmet 10.0.0.5", .words = "--nic 'a;b'",
      .sources = { [TOPIC_AGENT] = ETH0 "fd00::5; a;b " MAC_C " 10.0.0.5" } },
    { "/second-best/ipv6", ONE_NIC, "rules-unmet fd00::5", .words = "at once: -6",
      .sources = { [TOPIC_AGENT] = ETH0 "fd00::5; docker0 " MAC_C " 172.17.0.1" } },
    { "/second-best/not-the-guests-own-gateway", ONE_NIC, "rules-unmet fd00::5", .words = "-6",
      .sources = { [TOPIC_AGENT] = ETH0 "fd00::5; hassio a6:1f:70:3c:55:02 172.30.32.1" } },
    { "/second-best/undated-with-a-rule", ONE_NIC, "no-address 10.0.0.5", .rule = "private",
      .sources = { [TOPIC_LEASE] = OUTSIDE "undated=10.0.0.5" }, .words = "from this boot" },
    { "/second-best/undated-yields-to-a-later-nic", TWO_NICS, "10.0.1.5",
      .sources = { [TOPIC_LEASE] = OUTSIDE "undated=10.0.0.5; - " MAC_B " 10.0.1.5" } },
    { "/second-best/not-with-a-selector", ONE_NIC, "rules-unmet", .selector = "any",
      .sources = { [TOPIC_AGENT] = ETH0 "fd00::5" } },

    { "/advice/link-local", ONE_NIC, "rules-unmet", .words = "will do: --ipv4 link",
      .sources = { [TOPIC_AGENT] = ETH0 "169.254.3.4 fe80::1" } },
    { "/advice/gateway-that-may-be-the-only-nic", "", "no-such-nic", .words = "--nic lan",
      .sources = { [TOPIC_AGENT] = "lan a6:1f:70:3c:55:02 192.168.1.1" } },

    { "/routable/other-nic", TWO_NICS, "10.0.1.5", .gateway = "eth1",
      .sources = { [TOPIC_AGENT] = ETH0 "10.0.0.5; " ETH1 "10.0.1.5" } },
    { "/routable/same-mac", ONE_NIC, "10.0.0.5", .gateway = "br0",
      .sources = { [TOPIC_AGENT] = ETH0 "10.0.0.5; br0 " MAC_A } },
    { "/routable/other-family", ONE_NIC, "rules-unmet", .gateway = "eth0", .rule = "",
      .sources = { [TOPIC_AGENT] = ETH0 "fd00::5" }, .words = "no default gateway" },
    { "/routable/no-names", ONE_NIC, "unsupported!", .gateway = "eth0", .no_agent = true,
      .sources = { [TOPIC_LEASE] = OUTSIDE "10.0.0.5" }, .words = "It has no channel." },
};

static Criteria *criteria_of(const Case *row)
{
    Criteria *criteria = criteria_new();

    g_assert_true(!row->selector || criteria_add_condition(criteria, row->selector, NULL));
    g_assert_true(!row->rule || criteria_add_rule(criteria, FAMILY_EITHER, row->rule, NULL));
    g_assert_true(!row->ignored || criteria_add_ignored(criteria, row->ignored, NULL));
    criteria->routable = row->gateway != NULL;
    return criteria;
}

static Verdict *judge(const Case *row, const Criteria *criteria)
{
    g_autoptr(GPtrArray) observations = g_ptr_array_new_with_free_func(observation_unref);
    g_autoptr(GError) agent_error =
        row->no_agent ? g_error_new(REASON_ERROR, REASON_NO_SOURCE, "It has no channel.")
                      : g_error_new(REASON_ERROR, REASON_AGENT_SILENT, "It is not connected.");
    Evidence evidence = { .offered = ALL_TOPICS };

    for (int topic = 0; topic < N_TOPICS; topic++) {
        const char *text = row->sources[topic] ? row->sources[topic] : "";
        evidence.looks[topic].seen =
            topic == TOPIC_MACHINE ? machine_from_text(row->machine) : interfaces_from_text(text);
        g_ptr_array_add(observations, evidence.looks[topic].seen);
    }
    if (!row->sources[TOPIC_AGENT])
        evidence.looks[TOPIC_AGENT] = (Look){ .error = agent_error };
    if (row->gateway)
        observation_add_gateway(evidence.looks[TOPIC_ROUTES].seen, FAMILY_IPV4, row->gateway, NULL);
    return verdict_new(criteria, &evidence);
}

static char *outcome_of(const Verdict *verdict)
{
    GString *outcome = g_string_new(reason_name(verdict->reason));

    g_string_append(outcome, verdict->final ? "!" : "");
    for (guint i = 0; i < verdict->matches->len; i++)
        g_string_append_printf(outcome, " %s", verdict_match(verdict, i)->address->text.text);
    return g_strstrip(g_string_free(outcome, false));
}

static void test_case(const void *data)
{
    const Case *row = data;
    g_autoptr(Criteria) criteria = criteria_of(row);
    g_autoptr(Verdict) verdict = judge(row, criteria);
    g_autofree char *outcome = outcome_of(verdict);

    g_assert_cmpstr(outcome, ==, row->outcome);
    if (verdict->matches->len > 0) {
        g_assert_cmpuint(verdict->warnings->len, ==, row->words != NULL);
        if (row->words) {
            g_autofree char *warning = advice_word_message(verdict->warnings->pdata[0]);
            assert_contains(warning, row->words);
        }
    } else if (row->words) {
        const Circumstances circumstances = { "web", verdict->reason, .answered_ms = -1 };
        g_autoptr(Message) explanation = explanation_new(criteria, verdict, &circumstances);
        g_autofree char *message = advice_word_message(explanation);
        assert_contains(message, row->words);
    }
}

/* A verdict that has matches becomes ready as a second best, so it must have none here. */
static void test_one_unmet_condition_leaves_no_match(void)
{
    const Case row = { .machine = TWO_NICS,
                       .selector = "0",
                       .sources = { [TOPIC_AGENT] = ETH0 "10.0.0.5; " ETH1 "fe80::5" } };
    g_autoptr(Criteria) criteria = criteria_of(&row);

    g_assert_true(criteria_add_condition(criteria, "3", NULL));
    g_autoptr(Verdict) verdict = judge(&row, criteria);
    g_autofree char *outcome = outcome_of(verdict);
    g_assert_cmpstr(outcome, ==, "rules-unmet");
}

static void test_whole_explanation(void)
{
    const Case row = {
        .machine = ONE_NIC,
        .sources[TOPIC_AGENT] = "lo - 127.0.0.1 ::1; ens3 " MAC_A " fe80::5054:ff:fe2e:66f; "
                                "br0 " MAC_B " 192.168.1.24; docker0 " MAC_C " 172.17.0.1",
    };
    g_autoptr(Criteria) criteria = criteria_new();
    criteria_add_rule(criteria, FAMILY_IPV4, "!link", NULL);

    g_autoptr(Verdict) verdict = judge(&row, criteria);
    const Circumstances circumstances = { "web", verdict->reason, .waited_ms = 300000,
                                          .answered_ms = 41000 };
    g_autoptr(Message) explanation = explanation_new(criteria, verdict, &circumstances);
    g_autofree char *message = advice_word_message(explanation);
    g_assert_cmpstr(message, ==,
                    "web: no IPv4 address after 5m (rules-unmet)\n"
                    "  NIC 0  ens3     fe80::5054:ff:fe2e:66f  not IPv4\n"
                    "         br0      192.168.1.24            not a NIC's MAC\n"
                    "         docker0  172.17.0.1              not a NIC's MAC\n"
                    "  The agent has answered since 0:41. If br0 is the one you want: --nic br0");
}

static Reach reach_of_qemus_default(const char *machine)
{
    const Case row = { .machine = machine, .sources[TOPIC_AGENT] = ETH0 "10.0.2.15" };
    g_autoptr(Criteria) criteria = criteria_new();
    g_autoptr(Verdict) verdict = judge(&row, criteria);

    return verdict_reach(verdict);
}

static void test_user_nat_is_guessed_only_with_no_hypervisor(void)
{
    g_assert_cmpint(reach_of_qemus_default(""), ==, REACH_USER_NAT);
    g_assert_cmpint(reach_of_qemus_default(ONE_NIC), ==, REACH_DIRECT);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(cases, test_case);
    g_test_add_func("/explanation/whole", test_whole_explanation);
    g_test_add_func("/reach/user-nat", test_user_nat_is_guessed_only_with_no_hypervisor);
    g_test_add_func("/conditions/one-unmet", test_one_unmet_condition_leaves_no_match);
    return g_test_run();
}
