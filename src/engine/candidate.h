/* The addresses that would be reported for a VM, and what they have been through so far: how long
 * they have held, and whether a last look has confirmed them. */
#pragma once

#include "core/verdict.h"
#include "engine/monitor.h"
#include "engine/request.h"

typedef struct Candidate Candidate;

/* review is hastened whenever an answer below may have changed. The arguments must outlive it. */
Candidate *candidate_new(const GuestipRequest *request, Monitor *monitor, Timer *review);
void candidate_free(Candidate *candidate);

bool candidate_has_held(Candidate *candidate, int64_t span);

/* Asks for the last look once the time has passed. The verdict is the latest, here and below. */
bool candidate_has_settled(Candidate *candidate, const Verdict *verdict);
Message *candidate_explain_unsettled(const Candidate *candidate, const Verdict *verdict);
