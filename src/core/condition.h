/* Finds the addresses that meet one condition, which is a choice of NICs with a list of rules.
 * These functions also set the outcome of each address that they examine. */
#pragma once

#include "core/guest.h"
#include "util/reason.h"

/* A second best is an address that is probably right but may be early, so a wait reports it only
 * after it has held for a while. The kinds stand in order of rising doubt. */
typedef enum {
    SECOND_BEST_NONE,
    SECOND_BEST_UNDATED,      /* a lease that cannot be proven, and may be from an earlier boot */
    SECOND_BEST_UNDECLARED,   /* not the declared address, which cloud-init may yet set */
    SECOND_BEST_NOT_ON_A_NIC, /* IPv4 on an interface that belongs to no NIC */
    SECOND_BEST_IPV6,         /* only IPv6, while DHCP may yet give IPv4 */
} SecondBest;

/* An address that is to be reported, and the indexes of the condition and rule that it meets. */
typedef struct {
    const GuestAddress *address;
    guint condition;
    guint rule;
    SecondBest second_best;
} Match;

/* Makes one rule of one condition take this address rather than its best. The engine does this when
 * the requested port is open only on a lesser address. */
typedef struct {
    Address address;
    guint condition;
    guint rule;
} Preference;

/* Judges the condition with that index. If it is met, this appends a Match for each rule (with the
 * selector "all", for each NIC and rule) and returns REASON_NONE. Otherwise it returns the reason,
 * and appends a second best if there is one and the criteria allow it. preference may be NULL. */
Reason condition_judge(const Criteria *criteria, guint index, const Guest *guest,
                       const Preference *preference, GArray *matches);

/* Returns a new list of GuestAddress: the match's own address, and then those that a Preference
 * could put in its place, the best first. */
GPtrArray *condition_list_alternatives(const Criteria *criteria, const Guest *guest,
                                       const Match *match);

/* With the selector "any", the first NIC that meets the rules is reported. This returns the index
 * of a NIC that comes before the match's and has no address yet, so that the engine can give it a
 * moment. It returns NO_NIC if there is none. */
int condition_find_awaited_nic(const Criteria *criteria, const Guest *guest, const Match *match);
