/* A verdict says whether the evidence meets the criteria: with which addresses if it does, and why
 * not if it does not. It knows no clock, so the engine decides how long it must hold before a wait
 * ends. A verdict never changes, and may be shared. */
#pragma once

#include "core/condition.h"
#include "util/user-message.h"

enum {
    /* How long a second best must stay the same before a wait reports it. */
    SECOND_BEST_HOLD_S = 30
};

typedef struct {
    Reason reason; /* REASON_NONE if the VM is ready */
    bool final;    /* waiting cannot help */

    /* The addresses to report, as Match. If there is a reason, they are a second best or there are
     * none. */
    GArray *matches;

    VmState state;
    char *jump_host;
    Guest *guest;
    bool agent_answered;

    /* The index of the first condition that is not met, if that is the reason; otherwise -1. */
    int unmet_condition;

    /* A NIC that has no address yet, but would be reported in place of the matches if it got one;
     * or NO_NIC. */
    int awaited_nic;

    /* Lists of Message, which are not yet printable. The causes explain the reason, and the
     * warnings are about the matches. */
    GPtrArray *causes;
    GPtrArray *warnings;
} Verdict;

Verdict *verdict_new(const Criteria *criteria, const Evidence *evidence);

/* Returns a new list of GuestAddress: the main address, and then the others that could take its
 * place. This may update the addresses' outcomes, so call it before the verdict is shared. */
GPtrArray *verdict_list_alternatives(const Verdict *verdict, const Criteria *criteria);

/* Judges the same evidence again, but makes one of those alternatives the main address. */
Verdict *verdict_new_alternative(const Verdict *verdict, const Criteria *criteria,
                                 const Evidence *evidence, const Address *alternative);

/* Returns the verdict on a VM that could not be found or read. It has the error's reason. */
Verdict *verdict_new_for_error(const Criteria *criteria, const GError *error, bool final);

Verdict *verdict_ref(Verdict *verdict);
void verdict_unref(Verdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verdict, verdict_unref)

static inline const Match *verdict_match(const Verdict *verdict, size_t index)
{
    return &g_array_index(verdict->matches, Match, index);
}

/* The main address is the first match that is not link-local, or else the first match. These return
 * NULL if there is none. */
const GuestAddress *verdict_main_address(const Verdict *verdict);
const GuestAddress *verdict_main_address_of_family(const Verdict *verdict, Family family);

/* Tells what lies between this host and the main address, such as a NAT. */
Reach verdict_reach(const Verdict *verdict);

/* Returns the most doubtful kind of second best among the matches, or SECOND_BEST_NONE. */
SecondBest verdict_second_best(const Verdict *verdict);

/* Tells whether a match's NIC has another address of the same family. A leased address ranks
 * higher, so the engine must then see the leases before it reports either. */
bool verdict_depends_on_leases(const Verdict *verdict);

/* Tells whether a single look should report the matches, although it cannot wait to see whether a
 * second best holds. */
bool verdict_suits_one_look(const Verdict *verdict);

/* Tells whether both verdicts would report the same addresses, in the same order. */
bool verdicts_match_alike(const Verdict *a, const Verdict *b);

/* Tells whether both show the same interfaces and addresses, reported or not. */
bool verdicts_see_alike(const Verdict *a, const Verdict *b);
