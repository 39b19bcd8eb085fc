/* Judging one condition against the guest's addresses. */
#include "core/condition.h"

#include "core/input-limits.h"
#include "core/matcher.h"
#include "core/network-set.h"

static RuleSet rules_that_accept(const GPtrArray *rules, GuestAddress *address)
{
    RuleSet fits = 0;
    Fate fate = FATE_WRONG_FAMILY;

    for (guint i = 0; i < rules->len; i++) {
        const Rule *rule = rules->pdata[i];
        if (rule_takes_family(rule, address->address.family))
            fate = FATE_REJECTED;
        if (rule_accepts(rule, &address->address))
            fits |= RULE_BIT(i);
    }
    address_advance(address, fits ? FATE_FITS : fate);
    return fits;
}

static bool match_group(const Group *group, const GPtrArray *rules, guint condition,
                        GArray *matches)
{
    const GPtrArray *candidates = group->candidates;
    g_autofree RuleSet *fits = g_new(RuleSet, candidates->len);
    for (guint i = 0; i < candidates->len; i++)
        fits[i] = rules_that_accept(rules, candidates->pdata[i]);

    size_t chosen[MAX_RULES];
    if (!match_rules(fits, candidates->len, rules->len, chosen))
        return false;

    for (guint rule = 0; rule < rules->len; rule++) {
        const Match match = { candidates->pdata[chosen[rule]], condition, rule, SECOND_BEST_NONE };
        g_array_append_val(matches, match);
    }
    return true;
}

/* Returns the first group that meets the rules. */
static const Group *match_any(const GPtrArray *groups, const GPtrArray *rules, guint condition,
                              GArray *matches)
{
    for (guint i = 0; i < groups->len; i++) {
        if (match_group(groups->pdata[i], rules, condition, matches))
            return groups->pdata[i];
    }
    return NULL;
}

/* Goes on past a group that fails, so that the explanation covers them all. */
static bool match_all(const GPtrArray *groups, const GPtrArray *rules, guint condition,
                      GArray *matches)
{
    const guint length_before = matches->len;
    bool met = true;

    for (guint i = 0; i < groups->len; i++)
        met &= match_group(groups->pdata[i], rules, condition, matches);
    if (!met)
        g_array_set_size(matches, length_before);
    return met;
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

static bool group_has_address(const Group *group, const Address *wanted)
{
    for (guint i = 0; i < group->candidates->len; i++) {
        if (address_equal(&((const GuestAddress *)group->candidates->pdata[i])->address, wanted))
            return true;
    }
    return false;
}

const Address *missing_declared_address(const Group *nic)
{
    const Address *missing = NULL;

    for (guint i = 0; nic->declared && i < nic->declared->len; i++) {
        const Address *declared = &g_array_index(nic->declared, Address, i);
        if (declared->family != FAMILY_IPV4)
            continue;
        if (group_has_address(nic, declared))
            return NULL;
        if (!missing)
            missing = declared;
    }
    return missing;
}

/* On an interface that is neither a NIC nor named like a virtual one. */
static const GuestAddress *find_stray_address(const Guest *guest)
{
    const Rule *rule = not_link_local_rules(FAMILY_IPV4)->pdata[0];

    for (guint i = 0; i < guest->interfaces->len; i++) {
        GuestInterface *interface = guest->interfaces->pdata[i];
        if (interface->nic != NO_NIC || interface_looks_virtual(interface))
            continue;

        /* Of IPv4 addresses, the best is link-local only if all are. */
        g_autoptr(Group) group = guest_group_of_interface(guest, interface);
        const GuestAddress *best = group->candidates->len ? group->candidates->pdata[0] : NULL;
        if (best && rule_accepts(rule, &best->address))
            return best;
    }
    return NULL;
}

/* Returns whether the match that was just made on this NIC is only a second best. */
static bool demote_if_undeclared(const Criteria *criteria, const Group *nic, GArray *matches)
{
    const Address *missing = missing_declared_address(nic);
    if (!missing || network_set_contains(criteria->ignored, missing))
        return false;

    g_array_index(matches, Match, matches->len - 1).second_best = SECOND_BEST_UNDECLARED;
    for (guint i = 0; i < nic->candidates->len; i++) {
        GuestAddress *address = nic->candidates->pdata[i];
        if (address->fate == FATE_FITS)
            address->fate = FATE_NOT_DECLARED;
    }
    return true;
}

static const GuestAddress *find_ipv6_address(const GPtrArray *groups)
{
    const Rule *rule = not_link_local_rules(FAMILY_IPV6)->pdata[0];

    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *candidates = ((const Group *)groups->pdata[i])->candidates;
        for (guint j = 0; j < candidates->len; j++) {
            const GuestAddress *address = candidates->pdata[j];
            if (rule_accepts(rule, &address->address))
                return address;
        }
    }
    return NULL;
}

static void add_second_best(const Guest *guest, const GPtrArray *groups, guint condition,
                            GArray *matches)
{
    Match match = { find_stray_address(guest), condition, 0, SECOND_BEST_STRAY };
    if (!match.address)
        match = (Match){ find_ipv6_address(groups), condition, 0, SECOND_BEST_IPV6 };
    if (match.address)
        g_array_append_val(matches, match);
}

Reason condition_judge(const Criteria *criteria, guint index, const Guest *guest, GArray *matches)
{
    const Condition *condition = criteria_condition(criteria, index);
    const GPtrArray *rules = condition_rules(condition);
    const bool lenient = criteria_allow_second_best(criteria, condition);
    g_autoptr(GPtrArray) groups = select_groups(condition, guest);

    if (condition->kind == SELECT_ALL) {
        const bool met = groups->len > 0 && match_all(groups, rules, index, matches);
        return met ? REASON_NONE : why_unmet(groups);
    }

    const Group *met = match_any(groups, rules, index, matches);
    if (met)
        return lenient && demote_if_undeclared(criteria, met, matches) ? REASON_RULES_UNMET
                                                                       : REASON_NONE;
    if (lenient)
        add_second_best(guest, groups, index, matches);
    return why_unmet(groups);
}
