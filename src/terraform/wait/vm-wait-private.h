/* The inside of a VmWait, for vm-wait.c and refresh.c. */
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

/* The condition that the result's match of that index meets; NULL if no NIC block made it. */
const NicCondition *vm_wait_condition_of_match(const VmWait *wait, size_t index);
