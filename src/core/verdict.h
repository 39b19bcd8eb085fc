/* Whether the evidence makes a VM ready, and if not, why not. A verdict knows no clock: how long
 * it must hold before it is final is the engine's business. It never changes, and may be shared. */
#pragma once

#include "core/condition.h"
#include "util/message.h"

enum {
    /* How long a second best must stay the same before a wait reports it. */
    SECOND_BEST_HOLD_S = 30
};

typedef struct {
    Reason reason; /* REASON_NONE if the VM is ready */
    bool final;    /* waiting cannot help */

    /* Of Match. With a reason, they are a second best, or there are none. */
    GArray *matches;

    VmState state;
    char *jump_host;
    Guest *guest;
    bool agent_answered;

    /* The first unmet condition, if that is the reason; else -1. */
    int unmet_condition;

    /* A NIC with no address so far, which would be chosen if it got one; else NO_NIC. */
    int awaited_nic;

    /* Of Message, not yet printable. Causes explain the reason. Warnings go with the matches. */
    GPtrArray *causes;
    GPtrArray *warnings;
} Verdict;

Verdict *verdict_new(const Criteria *criteria, const Evidence *evidence);

/* The addresses that could be the verdict's main one, that one first, as a new list of
 * GuestAddress. Call it before the verdict is shared. */
GPtrArray *verdict_list_alternatives(const Verdict *verdict, const Criteria *criteria);

/* A new verdict on the same evidence, with one of those alternatives as its main address. */
Verdict *verdict_new_alternative(const Verdict *verdict, const Criteria *criteria,
                                 const Evidence *evidence, const Address *alternative);

/* For a VM that could not be found or read. */
Verdict *verdict_new_for_error(const Criteria *criteria, const GError *error, bool final);

Verdict *verdict_ref(Verdict *verdict);
void verdict_unref(Verdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verdict, verdict_unref)

static inline const Match *verdict_match(const Verdict *verdict, size_t index)
{
    return &g_array_index(verdict->matches, Match, index);
}

/* The first match that is not link-local, else the first; NULL if there is none. */
const GuestAddress *verdict_main_address(const Verdict *verdict);
const GuestAddress *verdict_main_address_of_family(const Verdict *verdict, Family family);

/* What lies between this host and that address. */
Reach verdict_reach(const Verdict *verdict);

/* The furthest that any match is from being the best answer. */
SecondBest verdict_second_best(const Verdict *verdict);

/* Whether a match has a rival on its NIC, so that it matters which of them is leased. */
bool verdict_depends_on_leases(const Verdict *verdict);

/* Whether one look, which cannot see if a second best holds, should report the matches. */
bool verdict_suits_one_look(const Verdict *verdict);

bool verdicts_match_alike(const Verdict *a, const Verdict *b);
bool verdicts_see_alike(const Verdict *a, const Verdict *b);
