/* When an entry in the host's neighbour (ARP) table may stand in for an answer from a guest whose
 * boot we did not see. */
#include "hypervisors/libvirt/activity.h"
#include "loop/loop.h"

#define BOOT_START SECONDS(1000)

/* Adds a sample 200 ms after the last, and returns whether an entry that was confirmed after
 * BOOT_START then counts. */
static bool entry_counts(GuestActivity *activity, int64_t rx_frames, bool may_be_in_firmware)
{
    const int64_t now = activity->sampled_at + MILLISECONDS(200);
    const ActivitySample sample = { rx_frames, BOOT_START,
                                    .may_be_in_firmware = may_be_in_firmware };
    const ReceivedAnswer entry = { .answer.kind = ANSWER_ENTRY_TRUSTED,
                                   .confirmed_on_host = BOOT_START + SECONDS(10) };

    libvirt_activity_add_sample(activity, &sample, now);
    return libvirt_activity_judge_entry(activity, &entry, now) == ANSWER_ENTRY_CURRENT;
}

static void test_guest_must_receive_frames(void)
{
    GuestActivity activity = { 0 };

    g_assert_false(entry_counts(&activity, 100, false));
    g_assert_false(entry_counts(&activity, 101, false));
    g_assert_true(entry_counts(&activity, 102, false));
}

static void test_frames_that_firmware_received_do_not_count(void)
{
    GuestActivity activity = { 0 };

    g_assert_false(entry_counts(&activity, 100, true));
    g_assert_false(entry_counts(&activity, 110, true));
    g_assert_false(entry_counts(&activity, 120, false));
    g_assert_true(entry_counts(&activity, 122, false));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/activity/frames", test_guest_must_receive_frames);
    g_test_add_func("/activity/firmware", test_frames_that_firmware_received_do_not_count);
    return g_test_run();
}
