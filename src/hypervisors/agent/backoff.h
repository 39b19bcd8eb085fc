/* Asking about cloud-init less and less often while the answer stays the same. qemu-ga writes a
 * line to the guest's journal for each file that it opens or closes. */
#pragma once

#include "core/observation.h"

/* It starts as zeros. Times are in microseconds. */
typedef struct {
    int64_t unchanged_since;
    int64_t asked_at;

    /* The latest answer, if it is one that can be repeated. One of them is NULL. */
    Observation *finished;
    GError *running;
} Backoff;

/* Whether the latest answer still stands, so that the guest need not be asked. */
bool backoff_is_pausing(const Backoff *backoff, int64_t now);

/* Borrows the guest's answer, which is an observation or an error. */
void backoff_note_answer(Backoff *backoff, Observation *finished, const GError *error, int64_t now);

/* The guest is asked at the next look, and often for a while. */
void backoff_reset(Backoff *backoff);
