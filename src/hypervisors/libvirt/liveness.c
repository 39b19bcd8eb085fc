/* What to make of a neighbour entry that the kernel still trusts. */
#include "hypervisors/libvirt/liveness.h"

#include "loop/loop.h"

enum {
    SAMPLE_PAUSE_MS = 200,
    SAMPLE_LIFE_S = 3,

    /* QEMU takes one frame off the tap even for a NIC that is down. */
    MIN_FRAMES_TAKEN = 2,
};

void liveness_note_question(Liveness *liveness, const Question *question, int64_t now)
{
    if (question->is_overdue)
        liveness->wanted_until = now + SECONDS(SAMPLE_LIFE_S);
}

bool liveness_request_sample(Liveness *liveness, int64_t now)
{
    if (now >= liveness->wanted_until ||
        now < liveness->requested_at + MILLISECONDS(SAMPLE_PAUSE_MS))
        return false;
    liveness->requested_at = now;
    return true;
}

bool liveness_awaits_sample(const Liveness *liveness)
{
    return liveness->requested_at > liveness->sampled_at;
}

static bool has_sample(const Liveness *liveness, int64_t now)
{
    return liveness->sampled_at != 0 && now - liveness->sampled_at < SECONDS(SAMPLE_LIFE_S) &&
           liveness->latest.frames_taken >= 0;
}

void liveness_add_sample(Liveness *liveness, const LivenessSample *sample, int64_t now)
{
    if (!has_sample(liveness, now))
        liveness->first_frames_taken = sample->frames_taken;
    liveness->latest = *sample;
    liveness->sampled_at = now;
}

AnswerKind liveness_judge_entry(const Liveness *liveness, const Heard *heard, int64_t now)
{
    const LivenessSample *sample = &liveness->latest;

    if (!has_sample(liveness, now) || sample->boot_start == 0 ||
        sample->frames_taken - liveness->first_frames_taken < MIN_FRAMES_TAKEN)
        return heard->answer.kind;

    const int64_t confirmed = sample->saw_boot
                                  ? g_get_real_time() - (now - heard->answer.confirmed_at)
                                  : heard->confirmed_on_host;
    return confirmed > sample->boot_start ? ANSWER_ENTRY_CURRENT : heard->answer.kind;
}
