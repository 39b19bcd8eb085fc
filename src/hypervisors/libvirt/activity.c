/* Decides whether a neighbour entry may stand in for an answer from the guest. */
#include "hypervisors/libvirt/activity.h"

#include "loop/loop.h"

enum {
    SAMPLE_PAUSE_MS = 200,
    SAMPLE_LIFE_S = 3,

    /* QEMU reads one frame from the tap device even for a NIC that is down, so one proves
     * nothing. */
    MIN_RX_FRAMES = 2,
};

void libvirt_activity_note_question(GuestActivity *activity, const Question *question, int64_t now)
{
    if (question->is_overdue)
        activity->wanted_until = now + SECONDS(SAMPLE_LIFE_S);
}

bool libvirt_activity_request_sample(GuestActivity *activity, int64_t now)
{
    if (now >= activity->wanted_until ||
        now < activity->requested_at + MILLISECONDS(SAMPLE_PAUSE_MS))
        return false;
    activity->requested_at = now;
    return true;
}

bool libvirt_activity_awaits_sample(const GuestActivity *activity)
{
    return activity->requested_at > activity->sampled_at;
}

static bool has_sample(const GuestActivity *activity, int64_t now)
{
    return activity->sampled_at != 0 && now - activity->sampled_at < SECONDS(SAMPLE_LIFE_S) &&
           activity->latest.rx_frames >= 0;
}

void libvirt_activity_add_sample(GuestActivity *activity, const ActivitySample *sample, int64_t now)
{
    /* Frames that the firmware received say nothing of the operating system. Its NIC driver may
     * load before its balloon driver, and until then the boot's start is still the last boot's. */
    if (!has_sample(activity, now) || activity->latest.may_be_in_firmware)
        activity->first_rx_frames = sample->rx_frames;
    activity->latest = *sample;
    activity->sampled_at = now;
}

AnswerKind libvirt_activity_judge_entry(const GuestActivity *activity,
                                        const ReceivedAnswer *received, int64_t now)
{
    const ActivitySample *sample = &activity->latest;

    if (!has_sample(activity, now) || sample->boot_start == 0 || sample->may_be_in_firmware ||
        sample->rx_frames - activity->first_rx_frames < MIN_RX_FRAMES)
        return received->answer.kind;

    const int64_t confirmed = sample->saw_boot
                                  ? g_get_real_time() - (now - received->answer.confirmed_at)
                                  : received->confirmed_on_host;
    return confirmed > sample->boot_start ? ANSWER_ENTRY_CURRENT : received->answer.kind;
}
