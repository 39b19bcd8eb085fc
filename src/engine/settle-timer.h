/* The addresses that would be reported for a VM, and what they have been through so far: how long
 * they have held, and whether a last look has confirmed them. */
#pragma once

#include "core/verdict.h"
#include "engine/observer.h"
#include "engine/request.h"

typedef struct SettleTimer SettleTimer;

/* review is hastened whenever an answer below may have changed. The arguments must outlive it. */
SettleTimer *settle_timer_new(const GuestipRequest *request, VmObserver *observer, Timer *recheck);
void settle_timer_free(SettleTimer *settling);

bool settle_timer_has_held(SettleTimer *settling, int64_t span);

/* Asks for the last look once the time has passed. The verdict is the latest, here and below. */
bool settle_timer_has_settled(SettleTimer *settling, const Verdict *verdict);
Message *settle_timer_explain(const SettleTimer *settling, const Verdict *verdict);
