/* Whether the evidence makes a VM ready, and if not, why not. */
#include "core/verdict.h"

#include "core/obstacles.h"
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
    verdict->causes = g_ptr_array_new_with_free_func(g_free);
    verdict->warnings = g_ptr_array_new_with_free_func(g_free);
    return verdict;
}

static void add_cause(Verdict *verdict, const char *sentence)
{
    if (!g_ptr_array_find_with_equal_func(verdict->causes, sentence, g_str_equal, NULL))
        g_ptr_array_add(verdict->causes, g_strdup(sentence));
}

static void blame(Verdict *verdict, const GError *error, bool final)
{
    verdict->reason = error_reason(error);
    verdict->final = final;
    verdict->unmet_condition = -1;
    g_array_set_size(verdict->matches, 0);
    add_cause(verdict, error->message);
}

/* What each source has to say for itself, since any of them may be why no address came. */
static void add_remarks(Verdict *verdict, const Evidence *evidence)
{
    for (int topic = 0; topic < N_TOPICS; topic++) {
        const Look *look = &evidence->looks[topic];
        const bool is_overruled =
            verdict->agent_answered && topic > TOPIC_AGENT && topic <= LAST_SOURCE;
        if (is_overruled)
            continue;

        if (look->error)
            add_cause(verdict, look->error->message);
        for (guint i = 0; look->seen && i < look->seen->notes->len; i++)
            add_cause(verdict, look->seen->notes->pdata[i]);
    }
}

static void judge_conditions(Verdict *verdict, const Criteria *criteria)
{
    bool each_has_a_match = true;

    for (guint i = 0; i < criteria_n_conditions(criteria); i++) {
        const guint length_before = verdict->matches->len;
        const Reason reason = condition_judge(criteria, i, verdict->guest, verdict->matches);

        each_has_a_match &= verdict->matches->len > length_before;
        if (reason != REASON_NONE && verdict->reason == REASON_NONE) {
            verdict->reason = reason;
            verdict->unmet_condition = (int)i;
        }
    }
    if (!each_has_a_match)
        g_array_set_size(verdict->matches, 0);
}

Verdict *verdict_new(const Criteria *criteria, const Evidence *evidence)
{
    Verdict *verdict = verdict_begin(criteria, evidence);
    judge_conditions(verdict, criteria);

    g_autoptr(GError) lasting = find_lasting_obstacle(criteria, evidence, verdict->guest);
    g_autoptr(GError) present = find_present_obstacle(criteria, evidence, verdict->guest);
    if (lasting || present)
        blame(verdict, lasting ? lasting : present, lasting != NULL);

    if (verdict->reason != REASON_NONE && (!lasting || verdict->reason == REASON_NO_SOURCE))
        add_remarks(verdict, evidence);
    if (verdict->reason == REASON_AGENT_SILENT)
        add_cause(verdict, "If the guest has no agent yet and cloud-init was to install one, that "
                           "may have failed: the VM's console shows it.");
    if (verdict->matches->len > 0)
        warnings_collect(verdict, evidence);
    return verdict;
}

Verdict *verdict_new_for_error(const Criteria *criteria, const GError *error, bool final)
{
    Verdict *verdict = verdict_begin(criteria, &(Evidence){ 0 });
    blame(verdict, error, final);
    return verdict;
}

const GuestAddress *verdict_main_address(const Verdict *verdict)
{
    for (guint i = 0; i < verdict->matches->len; i++) {
        const GuestAddress *address = verdict_match(verdict, i)->address;
        if (!address_is_link_local(&address->address))
            return address;
    }
    return verdict->matches->len ? verdict_match(verdict, 0)->address : NULL;
}

Reach verdict_reach(const Verdict *verdict)
{
    const GuestAddress *address = verdict_main_address(verdict);
    return address ? guest_reach(verdict->guest, address) : REACH_DIRECT;
}

bool verdict_suits_one_look(const Verdict *verdict)
{
    for (guint i = 0; i < verdict->matches->len; i++) {
        if (verdict_match(verdict, i)->second_best > SECOND_BEST_UNDECLARED)
            return false;
    }
    return verdict->matches->len > 0;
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
