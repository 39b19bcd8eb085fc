/* Judges the evidence by the criteria. */
#include "core/verdict.h"

#include "core/preconditions.h"
#include "core/warnings.h"

static void verdict_clear(void *data)
{
    Verdict *verdict = data;
    g_array_unref(verdict->matches);
    g_free(verdict->jump_host);
    guest_free(verdict->guest);
    g_ptr_array_unref(verdict->causes);
    g_ptr_array_unref(verdict->warnings);
}

Verdict *verdict_ref(Verdict *verdict)
{
    return g_atomic_rc_box_acquire(verdict);
}

void verdict_unref(Verdict *verdict)
{
    g_atomic_rc_box_release_full(verdict, verdict_clear);
}

static Verdict *verdict_begin(const Criteria *criteria, const Evidence *evidence)
{
    const Observation *machine = evidence->looks[TOPIC_MACHINE].seen;
    Verdict *verdict = g_atomic_rc_box_new0(Verdict);

    verdict->matches = g_array_new(false, false, sizeof(Match));
    verdict->state = machine ? machine->state : VM_STATE_UNKNOWN;
    verdict->jump_host = machine ? g_strdup(machine->jump_host) : NULL;
    verdict->guest = guest_new(criteria, evidence);
    verdict->agent_answered = evidence->looks[TOPIC_AGENT].seen != NULL;
    verdict->unmet_condition = -1;
    verdict->awaited_nic = NO_NIC;
    verdict->causes = g_ptr_array_new_with_free_func(message_free);
    verdict->warnings = g_ptr_array_new_with_free_func(message_free);
    return verdict;
}

static void add_cause(Verdict *verdict, Message *cause)
{
    message_list_add_once(verdict->causes, cause);
}

static void set_error(Verdict *verdict, const GError *error, bool final)
{
    verdict->reason = error_reason(error);
    verdict->final = final;
    verdict->unmet_condition = -1;
    g_array_set_size(verdict->matches, 0);
    add_cause(verdict, error_to_message(error));
}

/* Adds the errors and notes of every look, since any of them may be why no address came. While the
 * agent answers, the other sources do not matter and are left out. */
static void add_causes_from_looks(Verdict *verdict, const Evidence *evidence)
{
    for (int topic = 0; topic < N_TOPICS; topic++) {
        const Look *look = &evidence->looks[topic];
        const bool is_overruled =
            verdict->agent_answered && topic > TOPIC_AGENT && topic <= LAST_SOURCE;
        if (is_overruled)
            continue;

        if (look->error)
            add_cause(verdict, error_to_message(look->error));
        for (guint i = 0; look->seen && i < look->seen->notes->len; i++)
            add_cause(verdict, message_new(look->seen->notes->pdata[i]));
    }
}

static void judge_conditions(Verdict *verdict, const Criteria *criteria,
                             const Preference *preference)
{
    bool each_has_a_match = true;

    for (guint i = 0; i < criteria_n_conditions(criteria); i++) {
        const guint length_before = verdict->matches->len;
        const Reason reason =
            condition_judge(criteria, i, verdict->guest, preference, verdict->matches);

        each_has_a_match &= verdict->matches->len > length_before;
        if (reason != REASON_NONE && verdict->reason == REASON_NONE) {
            verdict->reason = reason;
            verdict->unmet_condition = (int)i;
        }
    }
    if (!each_has_a_match)
        g_array_set_size(verdict->matches, 0);
}

static int find_awaited_nic(const Verdict *verdict, const Criteria *criteria)
{
    int nic = NO_NIC;
    for (guint i = 0; nic == NO_NIC && i < verdict->matches->len; i++)
        nic = condition_find_awaited_nic(criteria, verdict->guest, verdict_match(verdict, i));
    return nic;
}

static Verdict *judge(const Criteria *criteria, const Evidence *evidence,
                      const Preference *preference)
{
    Verdict *verdict = verdict_begin(criteria, evidence);
    judge_conditions(verdict, criteria, preference);

    g_autoptr(GError) error = NULL;
    if (!preconditions_can_be_met(criteria, evidence, verdict->guest, &error))
        set_error(verdict, error, true);
    else if (!preconditions_are_met(criteria, evidence, verdict->guest, &error))
        set_error(verdict, error, false);

    if (verdict->reason != REASON_NONE && (!verdict->final || verdict->reason == REASON_NO_SOURCE))
        add_causes_from_looks(verdict, evidence);
    if (verdict->reason == REASON_AGENT_SILENT)
        add_cause(
            verdict,
            message_new("If the guest has no agent yet and cloud-init was to install one, that "
                        "may have failed: the VM's console shows it."));
    if (verdict->matches->len > 0)
        warnings_collect(verdict, evidence);
    verdict->awaited_nic = find_awaited_nic(verdict, criteria);
    return verdict;
}

Verdict *verdict_new(const Criteria *criteria, const Evidence *evidence)
{
    return judge(criteria, evidence, NULL);
}

Verdict *verdict_new_for_error(const Criteria *criteria, const GError *error, bool final)
{
    Verdict *verdict = verdict_begin(criteria, &(Evidence){ 0 });
    set_error(verdict, error, final);
    return verdict;
}

static const Match *main_match(const Verdict *verdict, Family family)
{
    const Match *first_link_local = NULL;

    for (guint i = 0; i < verdict->matches->len; i++) {
        const Match *match = verdict_match(verdict, i);
        const Address *address = &match->address->address;

        if (family != FAMILY_EITHER && address->family != family)
            continue;
        if (!address_is_link_local(address))
            return match;
        if (!first_link_local)
            first_link_local = match;
    }
    return first_link_local;
}

const GuestAddress *verdict_main_address_of_family(const Verdict *verdict, Family family)
{
    const Match *match = main_match(verdict, family);
    return match ? match->address : NULL;
}

const GuestAddress *verdict_main_address(const Verdict *verdict)
{
    return verdict_main_address_of_family(verdict, FAMILY_EITHER);
}

GPtrArray *verdict_list_alternatives(const Verdict *verdict, const Criteria *criteria)
{
    const Match *match = main_match(verdict, FAMILY_EITHER);
    if (!match)
        return g_ptr_array_new();

    /* If there are other matches, a link-local address could not become the main one. */
    GPtrArray *list = condition_list_alternatives(criteria, verdict->guest, match);
    for (guint i = list->len - 1; i > 0 && verdict->matches->len > 1; i--) {
        if (address_is_link_local(&((const GuestAddress *)list->pdata[i])->address))
            g_ptr_array_remove_index(list, i);
    }
    return list;
}

Verdict *verdict_new_alternative(const Verdict *verdict, const Criteria *criteria,
                                 const Evidence *evidence, const Address *alternative)
{
    const Match *match = main_match(verdict, FAMILY_EITHER);
    return judge(criteria, evidence, &(Preference){ *alternative, match->condition, match->rule });
}

Reach verdict_reach(const Verdict *verdict)
{
    const GuestAddress *address = verdict_main_address(verdict);
    return address ? guest_reach(verdict->guest, address) : REACH_DIRECT;
}

SecondBest verdict_second_best(const Verdict *verdict)
{
    SecondBest furthest = SECOND_BEST_NONE;
    for (guint i = 0; i < verdict->matches->len; i++)
        furthest = MAX(furthest, verdict_match(verdict, i)->second_best);
    return furthest;
}

static bool has_rival(const Guest *guest, const GuestAddress *address)
{
    const Group *nic = guest_nic(guest, address->interface->nic);

    for (guint i = 0; nic && i < nic->candidates->len; i++) {
        const GuestAddress *other = nic->candidates->pdata[i];
        if (other != address && other->address.family == address->address.family &&
            !address_is_link_local(&other->address))
            return true;
    }
    return false;
}

bool verdict_depends_on_leases(const Verdict *verdict)
{
    for (guint i = 0; i < verdict->matches->len; i++) {
        if (has_rival(verdict->guest, verdict_match(verdict, i)->address))
            return true;
    }
    return false;
}

bool verdict_suits_one_look(const Verdict *verdict)
{
    return verdict->matches->len > 0 && verdict_second_best(verdict) <= SECOND_BEST_UNDECLARED;
}

bool verdicts_match_alike(const Verdict *a, const Verdict *b)
{
    if (a->matches->len != b->matches->len)
        return false;

    for (guint i = 0; i < a->matches->len; i++) {
        if (!address_equal(&verdict_match(a, i)->address->address,
                           &verdict_match(b, i)->address->address))
            return false;
    }
    return true;
}

static bool interfaces_alike(const GuestInterface *a, const GuestInterface *b)
{
    if (g_strcmp0(a->name, b->name) != 0 || a->has_mac != b->has_mac ||
        !mac_equal(&a->mac, &b->mac) || a->nic != b->nic || a->addresses->len != b->addresses->len)
        return false;

    for (guint i = 0; i < a->addresses->len; i++) {
        const Address *first = &interface_address(a, i)->address;
        const Address *second = &interface_address(b, i)->address;
        if (!address_equal(first, second) || first->prefix != second->prefix)
            return false;
    }
    return true;
}

bool verdicts_see_alike(const Verdict *a, const Verdict *b)
{
    const GPtrArray *first = a->guest->interfaces;
    const GPtrArray *second = b->guest->interfaces;
    if (first->len != second->len)
        return false;

    for (guint i = 0; i < first->len; i++) {
        if (!interfaces_alike(first->pdata[i], second->pdata[i]))
            return false;
    }
    return true;
}
