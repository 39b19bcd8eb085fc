/* Telling when a guest that was up at the start of a wait has gone down and come back.
 *
 * A guest goes on answering for some seconds after it is told to reboot, so a request can ask that
 * only a new boot counts. A reboot that the hypervisor announces needs nothing from this file,
 * since it shows in observer_boot_count(). */
#pragma once

#include "core/verdict.h"
#include "engine/observer.h"
#include "engine/vm-reporter.h"

typedef struct NewBoot NewBoot;

/* topics are those that the wait looks at. recheck is made to fire when one of the functions below
 * may answer differently. The other arguments must outlive the NewBoot. */
NewBoot *new_boot_new(VmObserver *observer, TopicSet topics, const VmReporter *reporter,
                      Timer *recheck);
void new_boot_free(NewBoot *boot);

/* Takes in the latest evidence and the verdict on it. Returns whether the old boot is over, either
 * because the guest has come back or because it was down from the start. */
bool new_boot_has_come(NewBoot *boot, const Evidence *evidence, const Verdict *verdict,
                       bool awaits_first_looks);

/* Whether the guest has been seen to be up since the wait began. */
bool new_boot_saw_old_boot(const NewBoot *boot);

/* Returns a new message on why the guest does not count yet, and what to do. */
Message *new_boot_explain(const NewBoot *boot);
