/* Telling when a guest that answered at the start of a wait has gone down and come back. A reboot
 * that the hypervisor announces needs none of this: it shows in the monitor's count of boots. */
#pragma once

#include "core/verdict.h"
#include "engine/observer.h"
#include "engine/vm-reporter.h"

typedef struct NewBoot NewBoot;

/* topics are those that the wait looks at. review is hastened whenever an answer below may have
 * changed. It and the report must outlive the NewBoot. */
NewBoot *new_boot_new(VmObserver *observer, TopicSet topics, const VmReporter *reporter,
                      Timer *recheck);
void new_boot_free(NewBoot *boot);

/* Takes in the latest evidence and the verdict on it, and returns whether the old boot is over: the
 * guest has come back, or it was down from the start. */
bool new_boot_has_come(NewBoot *boot, const Evidence *evidence, const Verdict *verdict,
                       bool awaits_first_looks);

/* Whether the guest has been seen to be up since the wait began. */
bool new_boot_saw_old_boot(const NewBoot *boot);

/* Sentences on why the guest does not count yet, and what to do. */
Message *new_boot_explain(const NewBoot *boot);
