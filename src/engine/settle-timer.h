/* Timing how long the addresses that would be reported for a VM have stayed the same.
 *
 * A clone often takes a lease, and moves to its static address a moment later. So a request can ask
 * that the addresses settle: they must stay the same for some time, and one more look must then
 * confirm them. The waiter makes a new SettleTimer whenever the addresses change. */
#pragma once

#include "core/verdict.h"
#include "engine/observer.h"
#include "engine/request.h"

typedef struct SettleTimer SettleTimer;

/* recheck is made to fire when one of the functions below may answer differently. The arguments
 * must outlive the SettleTimer. */
SettleTimer *settle_timer_new(const GuestipRequest *request, VmObserver *observer, Timer *recheck);
void settle_timer_free(SettleTimer *settling);

/* Whether the addresses have stayed the same for that long. */
bool settle_timer_has_held(SettleTimer *settling, int64_t span);

/* Whether the request's settling time has passed, and a look since then has confirmed the
 * addresses. This starts that look when it is due. Pass the latest verdict, here and below. */
bool settle_timer_has_settled(SettleTimer *settling, const Verdict *verdict);

/* Returns a new message on why the addresses do not count as settled yet. */
Message *settle_timer_explain(const SettleTimer *settling, const Verdict *verdict);
