/* The addresses that would be reported for a VM, and what they have been through so far. */
#include "engine/candidate.h"

#include "util/duration.h"

struct Candidate {
    const GuestipRequest *request;
    Monitor *monitor;
    Timer *review;

    int64_t since;
    LookNumber confirmation; /* of the last look, which follows the settling time; 0 until then */
};

Candidate *candidate_new(const GuestipRequest *request, Monitor *monitor, Timer *review)
{
    Candidate *candidate = g_new(Candidate, 1);

    *candidate = (Candidate){ request, monitor, review, .since = loop_now(review->loop) };
    return candidate;
}

void candidate_free(Candidate *candidate)
{
    g_free(candidate);
}

bool candidate_has_held(Candidate *candidate, int64_t span)
{
    return timer_await(candidate->review, candidate->since + span);
}

bool candidate_has_settled(Candidate *candidate, const Verdict *verdict)
{
    const GuestipRequest *request = candidate->request;

    if (request->settle_ms == 0)
        return true;
    if (!candidate_has_held(candidate, MILLISECONDS(request->settle_ms)))
        return false;
    if (candidate->confirmation == 0)
        candidate->confirmation =
            monitor_refresh(candidate->monitor, criteria_topics(request->criteria));

    /* The look that confirms must be at the source of the address, not merely at the machine. */
    const Topic source = verdict_main_address(verdict)->source;
    return monitor_look(candidate->monitor, source, candidate->confirmation).seen != NULL;
}

Message *candidate_explain_unsettled(const Candidate *candidate, const Verdict *verdict)
{
    g_autoptr(GString) cause = g_string_new(verdict_main_address(verdict)->text.text);
    const int64_t held = loop_now(candidate->review->loop) - candidate->since;

    g_string_append(cause, " has held for ");
    duration_append(cause, held / MILLISECONDS(1));
    if (candidate->confirmation != 0) {
        g_string_append(cause, ", but the last look has yet to confirm it.");
    } else {
        g_string_append(cause, ", and must for ");
        duration_append(cause, candidate->request->settle_ms);
        g_string_append_c(cause, '.');
    }
    return message_advise(message_new(cause->str), ADVICE_MORE_TIME_TO_SETTLE, NULL);
}
