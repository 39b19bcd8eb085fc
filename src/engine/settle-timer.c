/* Timing how long the addresses that would be reported for a VM have stayed the same. */
#include "engine/settle-timer.h"

#include "util/duration.h"

struct SettleTimer {
    const GuestipRequest *request;
    VmObserver *observer;
    Timer *recheck;

    int64_t since;
    LookNumber confirmation; /* the first look after the settling time; 0 until then */
};

SettleTimer *settle_timer_new(const GuestipRequest *request, VmObserver *observer, Timer *recheck)
{
    SettleTimer *settling = g_new(SettleTimer, 1);

    *settling = (SettleTimer){ request, observer, recheck, .since = loop_now(recheck->loop) };
    return settling;
}

void settle_timer_free(SettleTimer *settling)
{
    g_free(settling);
}

bool settle_timer_has_held(SettleTimer *settling, int64_t span)
{
    return timer_await(settling->recheck, settling->since + span);
}

bool settle_timer_has_settled(SettleTimer *settling, const Verdict *verdict)
{
    const GuestipRequest *request = settling->request;

    if (request->settle_ms == 0)
        return true;
    if (!settle_timer_has_held(settling, MILLISECONDS(request->settle_ms)))
        return false;
    if (settling->confirmation == 0)
        settling->confirmation =
            observer_refresh(settling->observer, criteria_topics(request->criteria));

    /* The look that confirms must be at the source of the address, not merely at the machine. */
    const Topic source = verdict_main_address(verdict)->source;
    return observer_look(settling->observer, source, settling->confirmation).seen != NULL;
}

Message *settle_timer_explain(const SettleTimer *settling, const Verdict *verdict)
{
    g_autoptr(GString) cause = g_string_new(verdict_main_address(verdict)->text.text);
    const int64_t held = loop_now(settling->recheck->loop) - settling->since;

    g_string_append(cause, " has held for ");
    duration_append(cause, held / MILLISECONDS(1));
    if (settling->confirmation != 0) {
        g_string_append(cause, ", but the last look has yet to confirm it.");
    } else {
        g_string_append(cause, ", and must for ");
        duration_append(cause, settling->request->settle_ms);
        g_string_append_c(cause, '.');
    }
    return message_advise(message_new(cause->str), ADVICE_MORE_TIME_TO_SETTLE, NULL);
}
