/* Explains why a VM is not ready. The command, its JSON and Terraform all show this one message. It
 * has a headline, a table of the guest's addresses, the causes, and the next step. */
#pragma once

#include "core/verdict.h"

/* What the explanation needs to know of the wait, beyond the verdict. */
typedef struct {
    const char *vm;
    Reason reason;          /* the verdict's, or the engine's own, such as a closed port */
    const Message *cause;   /* explains a reason of the engine's own; otherwise NULL */
    uint64_t waited_ms;     /* how long a wait lasted before it was cut short; otherwise 0 */
    int64_t answered_ms;    /* when the agent began to answer, or negative if it has not */
    bool could_await_start; /* the request could await the start of the VM, and does not */
} Circumstances;

/* Returns a new message of printable lines, with no line break after the last. */
Message *explanation_new(const Criteria *criteria, const Verdict *verdict,
                         const Circumstances *circumstances);
