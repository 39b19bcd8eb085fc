/* What to make of a neighbour entry that the kernel still trusts, while the guest does not reply.
 *
 * The guest may have a firewall. But it may also have been reset, and then the entry is the last
 * boot's. So the entry counts only if the guest takes frames in, which it cannot before its driver
 * runs, and if it was confirmed after this boot began. No I/O; times are the loop's. */
#pragma once

#include "wire/received-answer.h"

typedef struct {
    int64_t rx_frames;  /* by all the VM's NICs; negative if unknown */
    int64_t boot_start; /* in microseconds since the epoch; 0 if nothing tells */
    bool saw_boot;      /* so the start is by our clock, and not by the hypervisor's */
    bool may_be_in_firmware;
} ActivitySample;

/* Zeroed, it knows nothing. */
typedef struct {
    int64_t wanted_until;
    int64_t requested_at;
    int64_t sampled_at;
    int64_t first_rx_frames;
    ActivitySample latest;
} GuestActivity;

void libvirt_activity_note_question(GuestActivity *activity, const Question *question, int64_t now);

/* Returns whether a new sample should be taken now, for a trusted entry that was just heard of. */
bool libvirt_activity_request_sample(GuestActivity *activity, int64_t now);
bool libvirt_activity_awaits_sample(const GuestActivity *activity);
void libvirt_activity_add_sample(GuestActivity *activity, const ActivitySample *sample,
                                 int64_t now);

/* ANSWER_ENTRY_CURRENT if the entry may count; else the kind that it has.
 */
AnswerKind libvirt_activity_judge_entry(const GuestActivity *activity,
                                        const ReceivedAnswer *received, int64_t now);
