/* Names the three rule lists of a NIC's block, such as `wait_for_ipv4`, and the result that each
 * fills, such as `waited_for_ipv4`. They stand in the order in which their rules are added to a
 * request. */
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
