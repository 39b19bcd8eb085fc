/* Chooses the last line of an explanation, which tells the user what to do about a condition that
 * the guest's addresses do not meet. */
#pragma once

#include "core/verdict.h"

/* Returns a new message. answered_ms is how far into the wait the agent began to answer, and is
 * mentioned unless it is negative. */
Message *next_step_describe(const Verdict *verdict, const Condition *unmet, int64_t answered_ms);
