/* Finds the addresses that meet one condition. */
#include "core/condition.h"

#include "core/matcher.h"
#include "core/network-set.h"
#include "core/second-best.h"
#include "util/input-limits.h"

enum {
    /* The engine connects to each alternative, and a guest can list any number of addresses. */
    MAX_ALTERNATIVES = 16
};

/* The condition that is being judged, and how. */
typedef struct {
    const Condition *condition;
    guint index;
    const GPtrArray *rules;
    const Preference *preference; /* NULL unless it is for this condition */
    bool takes_undated;
} Query;

static Query query_for(const Criteria *criteria, guint index)
{
    const Condition *condition = criteria_condition(criteria, index);
    return (Query){ condition, index, .rules = condition_rules(condition) };
}

static RuleSet rules_that_accept(const GPtrArray *rules, GuestAddress *address)
{
    RuleSet fits = 0;
    AddressOutcome outcome = OUTCOME_WRONG_FAMILY;

    for (guint i = 0; i < rules->len; i++) {
        const Rule *rule = rules->pdata[i];
        if (rule_takes_family(rule, address->address.family))
            outcome = OUTCOME_REJECTED;
        if (rule_accepts(rule, &address->address))
            fits |= RULE_BIT(i);
    }
    address_advance(address, fits ? OUTCOME_FITS : outcome);
    return fits;
}

static bool is_preferred(const Query *query, const GuestAddress *address)
{
    return address_equal(&address->address, &query->preference->address);
}

/* Tells whether the preference applies to this group. With the selector "all" it applies only to
 * the NIC that has the preferred address. */
static bool preference_binds(const Query *query, const Group *group)
{
    return query->preference && (query->condition->kind != SELECT_ALL ||
                                 group_has_address(group, &query->preference->address));
}

static bool match_group(const Query *query, const Group *group, GArray *matches)
{
    const GPtrArray *candidates = group->candidates;
    const bool is_bound = preference_binds(query, group);
    g_autofree RuleSet *fits = g_new(RuleSet, candidates->len);

    for (guint i = 0; i < candidates->len; i++) {
        GuestAddress *address = candidates->pdata[i];
        fits[i] = rules_that_accept(query->rules, address);
        if (address->validity == VALIDITY_UNDATED && !query->takes_undated)
            fits[i] = 0;
        if (is_bound && !is_preferred(query, address))
            fits[i] &= ~RULE_BIT(query->preference->rule);
    }

    size_t chosen[MAX_RULES];
    if (!matcher_assign(fits, candidates->len, query->rules->len, chosen))
        return false;

    for (guint rule = 0; rule < query->rules->len; rule++) {
        const GuestAddress *address = candidates->pdata[chosen[rule]];
        const bool is_undated = address->validity == VALIDITY_UNDATED;
        const Match match = { address, query->index, rule,
                              is_undated ? SECOND_BEST_UNDATED : SECOND_BEST_NONE };
        g_array_append_val(matches, match);
    }
    return true;
}

/* Returns the first group that meets the rules. */
static const Group *match_any(const Query *query, const GPtrArray *groups, GArray *matches)
{
    for (guint i = 0; i < groups->len; i++) {
        if (match_group(query, groups->pdata[i], matches))
            return groups->pdata[i];
    }
    return NULL;
}

/* Returns the first group if every group meets the rules. It goes on past one that fails, so that
 * the explanation covers them all. */
static const Group *match_all(const Query *query, const GPtrArray *groups, GArray *matches)
{
    const guint length_before = matches->len;
    bool met = groups->len > 0;

    for (guint i = 0; i < groups->len; i++)
        met &= match_group(query, groups->pdata[i], matches);
    if (!met)
        g_array_set_size(matches, length_before);
    return met ? groups->pdata[0] : NULL;
}

/* Returns the first group that has a match, or NULL if the condition is not met. */
static const Group *match_groups(const Query *query, const GPtrArray *groups, GArray *matches)
{
    if (query->condition->kind == SELECT_ALL)
        return match_all(query, groups, matches);
    return match_any(query, groups, matches);
}

static GPtrArray *select_groups(const Condition *condition, const Guest *guest)
{
    if (condition->kind == SELECT_MAC || condition->kind == SELECT_NAME) {
        GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
        Group *group = condition->kind == SELECT_MAC
                           ? guest_group_by_mac(guest, &condition->mac)
                           : guest_group_by_name(guest, condition->selector);
        if (group)
            g_ptr_array_add(groups, group);
        return groups;
    }

    GPtrArray *nics = g_ptr_array_new();
    for (guint i = 0; i < guest->nics->len; i++) {
        Group *nic = guest->nics->pdata[i];
        if (condition->kind == SELECT_INDEX ? nic->index == condition->index : nic->counts)
            g_ptr_array_add(nics, nic);
    }
    return nics;
}

static Reason why_unmet(const GPtrArray *groups)
{
    for (guint i = 0; i < groups->len; i++) {
        if (((const Group *)groups->pdata[i])->has_usable)
            return REASON_RULES_UNMET;
    }
    return groups->len ? REASON_NO_ADDRESS : REASON_NO_SUCH_NIC;
}

/* Makes the latest match a second best if the NIC lacks the address that the hypervisor's settings
 * give it, and returns whether it did. A clone often takes a lease before cloud-init sets that
 * address. */
static bool demote_if_undeclared(const Criteria *criteria, const Group *nic, GArray *matches)
{
    const Address *missing = second_best_missing_declared(nic);
    if (!missing || network_set_contains(criteria->ignored, missing))
        return false;

    g_array_index(matches, Match, matches->len - 1).second_best = SECOND_BEST_UNDECLARED;
    for (guint i = 0; i < nic->candidates->len; i++) {
        GuestAddress *address = nic->candidates->pdata[i];
        if (address->outcome == OUTCOME_FITS)
            address->outcome = OUTCOME_NOT_DECLARED;
    }
    return true;
}

static const GuestAddress *find_ipv6_address(const Query *query, const GPtrArray *groups)
{
    const Rule *rule = criteria_not_link_local_rules(FAMILY_IPV6)->pdata[0];

    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *candidates = ((const Group *)groups->pdata[i])->candidates;
        for (guint j = 0; j < candidates->len; j++) {
            const GuestAddress *address = candidates->pdata[j];
            if (rule_accepts(rule, &address->address) &&
                (!query->preference || is_preferred(query, address)))
                return address;
        }
    }
    return NULL;
}

static void add_second_best(const Query *query, const Guest *guest, const GPtrArray *groups,
                            GArray *matches)
{
    Match match = { second_best_find_non_nic_address(guest), query->index, 0,
                    SECOND_BEST_NOT_ON_A_NIC };
    if (!match.address)
        match = (Match){ find_ipv6_address(query, groups), query->index, 0, SECOND_BEST_IPV6 };
    if (match.address)
        g_array_append_val(matches, match);
}

Reason condition_judge(const Criteria *criteria, guint index, const Guest *guest,
                       const Preference *preference, GArray *matches)
{
    Query query = query_for(criteria, index);
    const bool lenient = criteria_allow_second_best(criteria, query.condition);
    g_autoptr(GPtrArray) groups = select_groups(query.condition, guest);

    if (preference && preference->condition == index)
        query.preference = preference;

    const Group *met = match_groups(&query, groups, matches);
    /* An address of unknown age is considered only if nothing else meets the rules. */
    if (!met) {
        query.takes_undated = true;
        met = match_groups(&query, groups, matches);
    }
    if (met && lenient && demote_if_undeclared(criteria, met, matches))
        return REASON_RULES_UNMET;
    if (met)
        return query.takes_undated ? REASON_NO_ADDRESS : REASON_NONE;

    if (lenient)
        add_second_best(&query, guest, groups, matches);
    return why_unmet(groups);
}

/* Tells whether this address could take the match's place, with the group's other addresses still
 * meeting the other rules. */
static bool can_replace(Query query, const Group *group, const Match *match,
                        const GuestAddress *address)
{
    const Preference preference = { address->address, match->condition, match->rule };
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(Match));

    query.preference = &preference;
    query.takes_undated = true;
    return match->second_best == SECOND_BEST_IPV6 || match_group(&query, group, matches);
}

static bool is_listed(const GPtrArray *list, const GuestAddress *address)
{
    for (guint i = 0; i < list->len; i++) {
        if (address_equal(&((const GuestAddress *)list->pdata[i])->address, &address->address))
            return true;
    }
    return false;
}

GPtrArray *condition_list_alternatives(const Criteria *criteria, const Guest *guest,
                                       const Match *match)
{
    const Query query = query_for(criteria, match->condition);
    const Rule *rule = match->second_best == SECOND_BEST_IPV6
                           ? criteria_not_link_local_rules(FAMILY_IPV6)->pdata[0]
                           : query.rules->pdata[match->rule];
    g_autoptr(GPtrArray) groups = select_groups(query.condition, guest);
    GPtrArray *list = g_ptr_array_new();
    int n_considered = 1;

    g_ptr_array_add(list, (GuestAddress *)match->address);
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        if (query.condition->kind == SELECT_ALL && group->index != match->address->interface->nic)
            continue;

        for (guint j = 0; j < group->candidates->len && n_considered < MAX_ALTERNATIVES; j++) {
            GuestAddress *address = group->candidates->pdata[j];
            if (!rule_accepts(rule, &address->address) || is_listed(list, address))
                continue;
            n_considered++;
            if (can_replace(query, group, match, address))
                g_ptr_array_add(list, address);
        }
    }
    return list;
}

static bool has_address_for(const Group *nic, const Rule *rule)
{
    for (guint i = 0; i < nic->candidates->len; i++) {
        const GuestAddress *candidate = nic->candidates->pdata[i];
        const Address *address = &candidate->address;
        if (rule_accepts(rule, address) ||
            (rule_takes_family(rule, address->family) && !address_is_link_local(address)))
            return true;
    }
    return false;
}

int condition_find_awaited_nic(const Criteria *criteria, const Guest *guest, const Match *match)
{
    const Query query = query_for(criteria, match->condition);

    for (guint i = 0; query.condition->kind == SELECT_ANY && i < guest->nics->len; i++) {
        const Group *nic = guest->nics->pdata[i];
        if (nic->counts && nic->index < match->address->interface->nic &&
            !has_address_for(nic, query.rules->pdata[match->rule]))
            return nic->index;
    }
    return NO_NIC;
}
