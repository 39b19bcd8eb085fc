/* The criteria are what a request asks of a VM's addresses. They hold conditions, each of which
 * selects NICs and lists the rules that one NIC's addresses must meet.
 *
 * A function that fails does so with USAGE_ERROR, and changes nothing. */
#pragma once

#include "core/observation.h"
#include "core/rule.h"

typedef enum {
    SELECT_ANY,
    SELECT_ALL,
    SELECT_INDEX,
    SELECT_MAC,
    SELECT_NAME,
} SelectorKind;

typedef struct {
    SelectorKind kind;
    char *selector; /* as the user wrote it */
    int index;
    Mac mac;
    GPtrArray *rules; /* of Rule; none means the default rule */
} Condition;

typedef enum {
    SECOND_BEST_IF_NO_CONDITION,
    SECOND_BEST_ALLOWED,
    SECOND_BEST_FORBIDDEN,
} SecondBestPolicy;

typedef struct {
    GPtrArray *conditions; /* of Condition; none means the default condition */
    GArray *ignored;       /* the addresses never to report; see network-set.h */
    GArray *macs;          /* of Mac: the NICs, where no hypervisor lists them */
    TopicSet sources;      /* the sources that may report; 0 means all */
    SecondBestPolicy second_best;
    bool routable;
    bool cloud_init;
} Criteria;

Criteria *criteria_new(void);
Criteria *criteria_copy(const Criteria *criteria);
void criteria_free(Criteria *criteria);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Criteria, criteria_free)

/* Each takes text as the guestip_request_add_*() call of the same name does. */
bool criteria_add_condition(Criteria *criteria, const char *selector, GError **error);
bool criteria_add_rule(Criteria *criteria, Family family, const char *text, GError **error);
bool criteria_add_ignored(Criteria *criteria, const char *blocks, GError **error);
bool criteria_add_mac(Criteria *criteria, const char *text, GError **error);
bool criteria_add_sources(Criteria *criteria, const char *names, GError **error);

/* These three read the criteria with the defaults filled in. With no condition there is one on any
 * NIC, and a condition with no rule has the IPv4 rule "!link". */
guint criteria_n_conditions(const Criteria *criteria);
const Condition *criteria_condition(const Criteria *criteria, guint index);
const GPtrArray *condition_rules(const Condition *condition);

/* Tells whether a condition that is not met may fall back on a second best. */
bool criteria_allow_second_best(const Criteria *criteria, const Condition *condition);

/* Tells whether a selector names an alias of an interface, such as "eth0:1". */
bool criteria_names_alias(const Criteria *criteria);

/* Tells whether some rule can be met by an IPv6 address. */
bool criteria_take_ipv6(const Criteria *criteria);

/* Returns the topics that must be looked at in order to judge a VM by these criteria. */
TopicSet criteria_topics(const Criteria *criteria);

/* Returns a list that holds only the rule "!link" for that family. It is never freed. */
const GPtrArray *criteria_not_link_local_rules(Family family);
