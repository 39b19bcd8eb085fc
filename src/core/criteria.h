/* What the user asks of a VM's addresses. Functions that fail do so with USAGE_ERROR, and change
 * nothing. */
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
    char *selector; /* as written */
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
    GArray *ignored;       /* a network set */
    GArray *macs;          /* of Mac: the NICs, where no hypervisor lists them */
    TopicSet sources;      /* none means all */
    SecondBestPolicy second_best;
    bool routable;
    bool cloud_init;
} Criteria;

Criteria *criteria_new(void);
Criteria *criteria_copy(const Criteria *criteria);
void criteria_free(Criteria *criteria);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Criteria, criteria_free)

bool criteria_add_condition(Criteria *criteria, const char *selector, GError **error);
bool criteria_add_rule(Criteria *criteria, Family family, const char *text, GError **error);
bool criteria_add_ignored(Criteria *criteria, const char *blocks, GError **error);
bool criteria_add_mac(Criteria *criteria, const char *text, GError **error);
bool criteria_add_sources(Criteria *criteria, const char *names, GError **error);

/* These three fill in the defaults. */
guint criteria_n_conditions(const Criteria *criteria);
const Condition *criteria_condition(const Criteria *criteria, guint index);
const GPtrArray *condition_rules(const Condition *condition);

bool criteria_allow_second_best(const Criteria *criteria, const Condition *condition);

/* Whether a selector names an alias of an interface, such as "eth0:1". */
bool criteria_names_alias(const Criteria *criteria);

/* Whether some rule can be met by an IPv6 address. */
bool criteria_take_ipv6(const Criteria *criteria);

/* All that must be looked at to judge by these criteria. */
TopicSet criteria_topics(const Criteria *criteria);

/* A list of the one rule "!link" for that family, which lasts for ever. */
const GPtrArray *criteria_not_link_local_rules(Family family);
