/* Judging one condition against the guest's addresses. */
#pragma once

#include "core/guest.h"
#include "util/reason.h"

/* Answers that are probably right but may be early, best first. */
typedef enum {
    SECOND_BEST_NONE,
    SECOND_BEST_UNDATED,      /* a lease that cannot be proven, and may be from an earlier boot */
    SECOND_BEST_UNDECLARED,   /* not the address that the hypervisor's settings give the NIC */
    SECOND_BEST_NOT_ON_A_NIC, /* on an interface that is no NIC */
    SECOND_BEST_IPV6,
} SecondBest;

typedef struct {
    const GuestAddress *address;
    guint condition;
    guint rule;
    SecondBest second_best;
} Match;

/* Makes one rule of one condition take this address, rather than its best. */
typedef struct {
    Address address;
    guint condition;
    guint rule;
} Preference;

/* Appends a Match for each rule (and, for "all", each NIC) and returns REASON_NONE, or returns why
 * the condition is not met. Then it appends a second best if one is allowed and there is one. It
 * records how far each address got. preference may be NULL. */
Reason condition_judge(const Criteria *criteria, guint index, const Guest *guest,
                       const Preference *preference, GArray *matches);

/* A new list of the match's own address, and then others (GuestAddress) that a Preference could put
 * in its place, the best first. It records how far each address got. */
GPtrArray *condition_list_alternatives(const Criteria *criteria, const Guest *guest,
                                       const Match *match);

/* An earlier NIC than the match's that would be chosen instead if it had an address, and so far has
 * none; else NO_NIC. */
int condition_find_awaited_nic(const Criteria *criteria, const Guest *guest, const Match *match);
