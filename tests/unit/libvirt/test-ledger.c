/* Which agent calls are admitted, on a clock of the test's own. */
#include "hypervisors/libvirt/call-ledger.h"
#include "loop/loop.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallLedger, call_ledger_unref)

#define START SECONDS(1000)

static LedgerCall call_to(int vm, int64_t wanted_since)
{
    LedgerCall call = { .wanted_since = wanted_since };

    g_snprintf(call.uuid, sizeof call.uuid, "vm-%d", vm);
    return call;
}

/* A call by a run that has just begun, and that ends before any answer. */
static Admission abandon_call(CallLedger *ledger, int vm, int64_t now)
{
    LedgerCall call = call_to(vm, now);
    return call_ledger_enter(ledger, &call, now);
}

static void test_short_runs_leave_room_for_a_wait(void)
{
    g_autoptr(CallLedger) ledger = call_ledger_open(NULL);
    int64_t now = START;

    for (; now < START + SECONDS(300); now += MILLISECONDS(200)) {
        abandon_call(ledger, 0, now);
        g_assert_cmpuint(call_ledger_count(ledger, now), <=, 2);
    }

    LedgerCall patient = call_to(0, now - SECONDS(1));
    g_assert_cmpint(call_ledger_enter(ledger, &patient, now), ==, ADMISSION_GRANTED);
    call_ledger_strike(ledger, &patient, true);
    g_assert_cmpuint(call_ledger_count(ledger, now), ==, 0);
}

static void test_one_vm_has_four_calls_at_most(void)
{
    g_autoptr(CallLedger) ledger = call_ledger_open(NULL);
    int64_t granted_at = START;

    for (int64_t now = START; now < START + SECONDS(300); now += MILLISECONDS(200)) {
        LedgerCall patient = call_to(0, now - SECONDS(1));
        if (call_ledger_enter(ledger, &patient, now) == ADMISSION_GRANTED)
            granted_at = now;
        g_assert_cmpuint(call_ledger_count(ledger, now), <=, 4);
        g_assert_cmpint(now - granted_at, <=, SECONDS(20));
    }
}

static void test_call_that_met_the_lock_proves_nothing(void)
{
    g_autoptr(CallLedger) ledger = call_ledger_open(NULL);
    LedgerCall repeat = call_to(0, START + 1);

    abandon_call(ledger, 0, START);
    g_assert_cmpint(call_ledger_enter(ledger, &repeat, START + 1), ==, ADMISSION_GRANTED);
    call_ledger_strike(ledger, &repeat, false);
    g_assert_cmpuint(call_ledger_count(ledger, START + SECONDS(3600)), ==, 1);
}

static void test_many_hung_agents_leave_a_reserve(void)
{
    g_autoptr(CallLedger) ledger = call_ledger_open(NULL);
    const int64_t later = START + SECONDS(10);

    for (int vm = 0; vm < 100; vm++)
        g_assert_cmpint(abandon_call(ledger, vm, START), ==,
                        vm < N_ORDINARY_ENTRIES ? ADMISSION_GRANTED : ADMISSION_LATER);
    for (int vm = 0; vm < 100; vm++)
        abandon_call(ledger, vm, later);
    g_assert_cmpint(abandon_call(ledger, 100, later), ==, ADMISSION_HOST_FULL);

    LedgerCall favoured = call_to(100, later);
    favoured.may_use_reserve = true;
    g_assert_cmpint(call_ledger_enter(ledger, &favoured, later), ==, ADMISSION_GRANTED);
}

static void test_old_entry_is_checked_once_at_a_time(void)
{
    g_autoptr(CallLedger) ledger = call_ledger_open(NULL);
    char uuid[VIR_UUID_STRING_BUFLEN];

    abandon_call(ledger, 7, START);
    g_assert_false(call_ledger_pick_unchecked(ledger, START + SECONDS(1), uuid));
    g_assert_true(call_ledger_pick_unchecked(ledger, START + SECONDS(10), uuid));
    g_assert_cmpstr(uuid, ==, "vm-7");

    abandon_call(ledger, 7, START + SECONDS(10));
    g_assert_false(call_ledger_pick_unchecked(ledger, START + SECONDS(20), uuid));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ledger/short-runs", test_short_runs_leave_room_for_a_wait);
    g_test_add_func("/ledger/one-vm", test_one_vm_has_four_calls_at_most);
    g_test_add_func("/ledger/locked-out", test_call_that_met_the_lock_proves_nothing);
    g_test_add_func("/ledger/many-vms", test_many_hung_agents_leave_a_reserve);
    g_test_add_func("/ledger/old-entry", test_old_entry_is_checked_once_at_a_time);
    return g_test_run();
}
