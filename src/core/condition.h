/* Judging one condition against the guest's addresses. */
#pragma once

#include "core/guest.h"
#include "core/reason.h"

/* Answers that are probably right but may be early, best first. */
typedef enum {
    SECOND_BEST_NONE,
    SECOND_BEST_UNDECLARED, /* not the address that the hypervisor's settings give the NIC */
    SECOND_BEST_STRAY,      /* on an interface that is no NIC */
    SECOND_BEST_IPV6,
} SecondBest;

typedef struct {
    const GuestAddress *address;
    guint condition;
    guint rule;
    SecondBest second_best;
} Match;

/* Appends a Match for each rule (and, for "all", each NIC) and returns REASON_NONE, or returns why
 * the condition is not met. Then it appends a second best if one is allowed and there is one. It
 * records how far each address got. */
Reason condition_judge(const Criteria *criteria, guint index, const Guest *guest, GArray *matches);

/* The first IPv4 address that the hypervisor's settings give the NIC, if the guest has none of
 * them; else NULL. */
const Address *missing_declared_address(const Group *nic);
