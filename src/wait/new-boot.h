/* Telling when a guest that answered at the start of a wait has gone down and come back. */
#pragma once

#include "core/verdict.h"
#include "loop/loop.h"

typedef enum {
    BOOT_UNDECIDED, /* the first looks have yet to show whether the guest answers */
    BOOT_OLD,
    BOOT_NEW,
} BootPhase;

/* It lives inside its owner. */
typedef struct {
    Timer *review;
    BootPhase phase;
    int64_t silent_since; /* when the first looks ended with no answer; negative until then */
    bool has_answered;    /* the guest itself, rather than only a lease or the like */
    bool agent_has_answered;
    bool agent_is_away;
} NewBoot;

/* review is rung when the passing of time alone may change the phase. */
void new_boot_init(NewBoot *boot, Timer *review);

/* The hypervisor has said that the VM stopped or rebooted. */
void new_boot_note_restart(NewBoot *boot);

/* Takes in the latest evidence, and the verdict on it. Returns true if the guest has just come
 * back, in which case some of that evidence may still be from the old boot. */
bool new_boot_update(NewBoot *boot, const Evidence *evidence, const Verdict *verdict,
                     bool awaits_first_looks);

/* Sentences on why the guest does not count yet, and what to do. */
const char *new_boot_explain(const NewBoot *boot);
