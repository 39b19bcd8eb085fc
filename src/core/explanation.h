/* Putting a verdict into words: the one place that does, for terminals, JSON and Terraform. */
#pragma once

#include "core/verdict.h"

/* What the engine knows and the verdict does not. */
typedef struct {
    const char *vm;
    Reason reason;          /* the verdict's, or one that holds back a verdict that has matches */
    const Message *cause;   /* sentences on a reason that is not the verdict's; else NULL */
    uint64_t waited_ms;     /* if the wait was cut short; else 0 */
    int64_t answered_ms;    /* into the wait, since when the agent has answered; else negative */
    bool could_await_start; /* the request could await the start of the VM, and does not */
} Circumstances;

/* Printable lines, with no line break after the last. */
Message *explanation_new(const Criteria *criteria, const Verdict *verdict,
                         const Circumstances *circumstances);
