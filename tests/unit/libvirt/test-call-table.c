/* Which calls to guest agents the call table admits, so that hung agents cannot take all of
 * libvirtd's threads. call-table.h explains its kinds of entry. The tests pass in the time. */
#include "hypervisors/libvirt/call-table.h"
#include "loop/loop.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallTable, libvirt_call_table_unref)

#define START SECONDS(1000)

static CallRecord call_to(int vm, int64_t wanted_since)
{
    CallRecord call = { .wanted_since = wanted_since };

    g_snprintf(call.uuid, sizeof call.uuid, "vm-%d", vm);
    return call;
}

/* Enters a call as a process would that has just started, and that exits before any answer. */
static Admission abandon_call(CallTable *table, int vm, int64_t now)
{
    CallRecord call = call_to(vm, now);
    return libvirt_call_table_enter(table, &call, now);
}

static void test_short_runs_leave_room_for_a_wait(void)
{
    g_autoptr(CallTable) table = libvirt_call_table_open(NULL);
    int64_t now = START;

    for (; now < START + SECONDS(300); now += MILLISECONDS(200)) {
        abandon_call(table, 0, now);
        g_assert_cmpuint(libvirt_call_table_count(table, now), <=, 2);
    }

    CallRecord patient = call_to(0, now - SECONDS(1));
    g_assert_cmpint(libvirt_call_table_enter(table, &patient, now), ==, ADMISSION_GRANTED);
    libvirt_call_table_remove(table, &patient, true);
    g_assert_cmpuint(libvirt_call_table_count(table, now), ==, 0);
}

static void test_one_vm_has_four_calls_at_most(void)
{
    g_autoptr(CallTable) table = libvirt_call_table_open(NULL);
    int64_t granted_at = START;

    for (int64_t now = START; now < START + SECONDS(300); now += MILLISECONDS(200)) {
        CallRecord patient = call_to(0, now - SECONDS(1));
        if (libvirt_call_table_enter(table, &patient, now) == ADMISSION_GRANTED)
            granted_at = now;
        g_assert_cmpuint(libvirt_call_table_count(table, now), <=, 4);
        g_assert_cmpint(now - granted_at, <=, SECONDS(20));
    }
}

static void test_call_that_met_the_lock_proves_nothing(void)
{
    g_autoptr(CallTable) table = libvirt_call_table_open(NULL);
    CallRecord repeat = call_to(0, START + 1);

    abandon_call(table, 0, START);
    g_assert_cmpint(libvirt_call_table_enter(table, &repeat, START + 1), ==, ADMISSION_GRANTED);
    libvirt_call_table_remove(table, &repeat, false);
    g_assert_cmpuint(libvirt_call_table_count(table, START + SECONDS(3600)), ==, 1);
}

/* Fills the ordinary entries at START, with VMs numbered from 0. */
static CallTable *open_with_old_entries(void)
{
    CallTable *table = libvirt_call_table_open(NULL);

    for (int vm = 0; vm < N_ORDINARY_ENTRIES; vm++)
        g_assert_cmpint(abandon_call(table, vm, START), ==, ADMISSION_GRANTED);
    return table;
}

static void assert_granted(CallTable *table, int vm, int64_t now, int time_limit)
{
    CallRecord call = call_to(vm, now);

    g_assert_cmpint(libvirt_call_table_enter(table, &call, now), ==, ADMISSION_GRANTED);
    g_assert_cmpint(call.time_limit, ==, time_limit);
    libvirt_call_table_remove(table, &call, true);
}

static void test_time_limits_need_an_overdue_repeat(void)
{
    g_autoptr(CallTable) table = open_with_old_entries();
    const int64_t later = START + SECONDS(100);

    g_assert_cmpint(abandon_call(table, 100, later), ==, ADMISSION_LATER);
    g_assert_cmpint(abandon_call(table, 0, later), ==, ADMISSION_GRANTED);
    g_assert_cmpint(abandon_call(table, 100, later + MILLISECONDS(900)), ==, ADMISSION_LATER);
    assert_granted(table, 100, later + SECONDS(1), 1);

    assert_granted(table, 1, later + SECONDS(2), 0);
    assert_granted(table, 100, later + SECONDS(3), 0);
}

static void test_silent_agents_leave_room_for_one_that_answers(void)
{
    g_autoptr(CallTable) table = open_with_old_entries();

    for (int64_t now = START + SECONDS(1); now < START + SECONDS(300); now += SECONDS(1)) {
        for (int vm = 0; vm < 100; vm++)
            abandon_call(table, vm, now);
        g_assert_cmpuint(libvirt_call_table_count(table, now), <=, N_CALL_ENTRIES);

        /* After 200 s each VM has had a timed call. The repeats are renewed every 35 s. */
        if (now > START + SECONDS(200) && (now - START) % SECONDS(35) == SECONDS(10))
            assert_granted(table, 100, now, 1);
    }
}

static void test_silence_is_forgotten(void)
{
    g_autoptr(CallTable) table = open_with_old_entries();
    CallRecord silent = call_to(100, START);
    const int64_t later = START + SECONDS(10);

    silent.began = START;
    abandon_call(table, 0, START + 1);

    libvirt_call_table_note_silence(table, &silent);
    assert_granted(table, 100, later, 5);
    assert_granted(table, 100, later + 1, 1);

    libvirt_call_table_note_silence(table, &silent);
    libvirt_call_table_forget_silence(table, silent.uuid);
    assert_granted(table, 100, later + 2, 1);
}

static void test_checks_leave_a_repeat_free(void)
{
    g_autoptr(CallTable) table = open_with_old_entries();
    CallRecord check = { 0 };
    const int64_t later = START + SECONDS(10);

    g_assert_false(libvirt_call_table_pick_unchecked(table, START + MILLISECONDS(500), check.uuid));
    for (int i = 0; i < N_REPEAT_ENTRIES - 1; i++) {
        g_assert_true(libvirt_call_table_pick_unchecked(table, later, check.uuid));
        g_assert_cmpint(libvirt_call_table_enter(table, &check, later), ==, ADMISSION_GRANTED);
    }
    g_assert_false(libvirt_call_table_pick_unchecked(table, later, check.uuid));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/call-table/short-runs", test_short_runs_leave_room_for_a_wait);
    g_test_add_func("/call-table/one-vm", test_one_vm_has_four_calls_at_most);
    g_test_add_func("/call-table/locked-out", test_call_that_met_the_lock_proves_nothing);
    g_test_add_func("/call-table/time-limits", test_time_limits_need_an_overdue_repeat);
    g_test_add_func("/call-table/many-vms", test_silent_agents_leave_room_for_one_that_answers);
    g_test_add_func("/call-table/silence", test_silence_is_forgotten);
    g_test_add_func("/call-table/checks", test_checks_leave_a_repeat_free);
    return g_test_run();
}
