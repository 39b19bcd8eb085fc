/* Asking about cloud-init less and less often while the answer stays the same. */
#include "hypervisors/agent/backoff.h"

#include "util/reason.h"

enum {
    /* The pause is the time for which the answer has stayed the same, divided by this. */
    PAUSE_DIVISOR = 8,
    LONGEST_PAUSE_US = 4 * G_USEC_PER_SEC,
};

bool backoff_is_pausing(const Backoff *backoff, int64_t now)
{
    const int64_t pause = (backoff->asked_at - backoff->unchanged_since) / PAUSE_DIVISOR;
    return now < backoff->asked_at + MIN(pause, LONGEST_PAUSE_US);
}

void backoff_note_answer(Backoff *backoff, Observation *finished, const GError *error, int64_t now)
{
    const bool is_running = error_is(error, REASON_CLOUD_INIT_RUNNING);
    const bool is_unchanged = (finished && backoff->finished) || (is_running && backoff->running);
    const int64_t since = is_unchanged ? backoff->unchanged_since : now;

    backoff_reset(backoff);
    *backoff = (Backoff){
        .unchanged_since = since,
        .asked_at = now,
        .finished = finished ? observation_ref(finished) : NULL,
        .running = is_running ? g_error_copy(error) : NULL,
    };
}

void backoff_reset(Backoff *backoff)
{
    g_clear_pointer(&backoff->finished, observation_unref);
    g_clear_error(&backoff->running);
    *backoff = (Backoff){ 0 };
}
