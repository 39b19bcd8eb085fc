/* The members of a VmWait, which only vm-wait.c and refresh.c use. */
#pragma once

#include "terraform/wait/rule-lists.h"
#include "terraform/wait/vm-wait.h"

typedef struct {
    size_t block;
    size_t n_rules[N_RULE_LISTS]; /* all 0 for the default rule */
} NicCondition;

struct VmWait {
    GuestipMode mode;
    GuestipRequest *request;
    GArray *conditions; /* of NicCondition, in the request's order */
    size_t n_blocks;
    GuestipResult *result;
    bool saw_vm_on;
};

/* Returns the condition that the result's match with that index meets, or NULL if that condition
 * did not come from a NIC's block. */
const NicCondition *vm_wait_condition_of_match(const VmWait *wait, size_t index);
