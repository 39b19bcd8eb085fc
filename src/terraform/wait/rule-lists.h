/* The three rule lists of a NIC's block, in the order in which their rules are added. */
#pragma once

#include "guestip.h"

typedef struct {
    const char *argument;
    const char *result;
    GuestipFamily family;
} RuleList;

enum {
    N_RULE_LISTS = 3
};

extern const RuleList rule_lists[N_RULE_LISTS];
