/* Decides whether a neighbour entry may stand in for an answer from the guest.
 *
 * Without CAP_NET_RAW, we ask a guest by sending it a datagram. A firewall in the guest may drop
 * that, and the kernel's own ARP is then the only proof. But while the kernel has the entry as
 * REACHABLE it sends no ARP, which can last 50 s. The guest may have been reset in that time, and
 * the entry would then be the last boot's.
 *
 * So such an entry counts, unconfirmed, only if the guest is receiving frames, which it cannot do
 * before a driver runs, and if the guest last answered the kernel after this boot began.
 *
 * A guest that has given the address up within those 50 s cannot be told from one with a firewall.
 * On a remote host, remote-asker.sh avoids all this if it runs as root.
 *
 * Firmware that boots from the network receives frames too. If the reset came before the wait,
 * nothing shows the new boot yet, and only firmware.h can tell. It cannot for an emulated NIC such
 * as e1000, nor on a remote host, so there the last boot's address can pass.
 *
 * This file does no I/O. Each `now` is the event loop's time. */
#pragma once

#include "wire/received-answer.h"

typedef struct {
    int64_t rx_frames;       /* received by all of the VM's NICs; negative if unknown */
    int64_t boot_start;      /* in microseconds since the epoch; 0 if nothing tells */
    bool saw_boot;           /* boot_start is by our clock, and not by the hypervisor's */
    bool may_be_in_firmware; /* see firmware.h */
} ActivitySample;

/* The samples that were taken of one boot. Zero it before the first use. */
typedef struct {
    int64_t wanted_until; /* samples are taken until then */
    int64_t requested_at;
    int64_t sampled_at;
    int64_t first_rx_frames; /* only the frames beyond this count show that the guest runs */
    ActivitySample latest;
} GuestActivity;

/* Samples cost calls to libvirt, so they are taken only while questions go unanswered. */
void libvirt_activity_note_question(GuestActivity *activity, const Question *question, int64_t now);

/* Call this on learning of a REACHABLE entry. If it returns true, a sample is due, and
 * libvirt_activity_awaits_sample() is true until one is added. */
bool libvirt_activity_request_sample(GuestActivity *activity, int64_t now);
bool libvirt_activity_awaits_sample(const GuestActivity *activity);
void libvirt_activity_add_sample(GuestActivity *activity, const ActivitySample *sample,
                                 int64_t now);

/* Gives ANSWER_ENTRY_CURRENT if the entry may count, and otherwise the answer's own kind. */
AnswerKind libvirt_activity_judge_entry(const GuestActivity *activity,
                                        const ReceivedAnswer *received, int64_t now);
