/* Asking about cloud-init less and less often while the answer stays the same.
 *
 * qemu-ga writes a line to the guest's journal for each file that it opens or closes, so steady
 * polling would flood that journal. The price is that the end of cloud-init is noticed late, by an
 * eighth of the time waited so far and by a few seconds at most. */
#pragma once

#include "core/observation.h"

/* Initialise it with zeros. Times are in microseconds. */
typedef struct {
    int64_t unchanged_since;
    int64_t asked_at;

    /* The latest answer, if it is one that may be repeated. At least one of these is NULL. */
    Observation *finished;
    GError *running;
} Backoff;

/* Whether the latest answer still stands, so that the guest need not be asked. */
bool backoff_is_pausing(const Backoff *backoff, int64_t now);

/* Records the guest's answer, which is either an observation or an error. Both are borrowed. */
void backoff_note_answer(Backoff *backoff, Observation *finished, const GError *error, int64_t now);

/* Forgets the latest answer, so that the guest is asked at the next look, and often for a while. */
void backoff_reset(Backoff *backoff);
