/* How targets are turned into VMs, and when a search gives up. */
#include "fixture.h"

#define READY(n) ETH0 "10.0.0." #n

static Wait *start(GuestipMode mode, const char *targets)
{
    return wait_start(wait_new(mode, targets));
}

static Wait *start_counting(const char *targets, size_t count, bool await_start)
{
    Wait *wait = wait_new(GUESTIP_MODE_WAIT, targets);
    guestip_request_set_count(wait->request, count);
    guestip_request_set_await_start(wait->request, await_start);
    return wait_start(wait);
}

static void test_one_failure_stops_no_other(void)
{
    add_vm("twin", READY(1));
    add_vm("twin", READY(2));
    add_vm("web", READY(3));
    assert_results(start(GUESTIP_MODE_WAIT, "db twin web"),
                   "db:failed:no-such-vm twin:failed:ambiguous-vm web:ready:10.0.0.3 end");
}

static void test_named_twice_counts_once(void)
{
    add_vm("web", READY(1));
    assert_results(start(GUESTIP_MODE_WAIT, "web w* web"), "web:ready:10.0.0.1 end");
}

static void test_patterns_and_vms_that_are_off(void)
{
    add_vm("db", NULL)->state = VM_STATE_OFF;
    add_vm("web", READY(1));

    assert_results(start(GUESTIP_MODE_GET, "*"), "web:ready:10.0.0.1 end");
    assert_results(start(GUESTIP_MODE_GET, "d*"), "d*:failed:no-such-vm end");
    assert_results(start(GUESTIP_MODE_LIST, "*"), "db:failed:not-running web:ready:10.0.0.1 end");
}

static void test_first_connection_must_succeed(void)
{
    fixture.find_error = g_error_new(REASON_ERROR, REASON_UNREACHABLE, "Refused.");
    assert_results(start_counting("web", 0, true), "web:failed:unreachable end");
}

static void test_later_connections_may_fail(void)
{
    add_vm("web", READY(1));
    fixture.find_error = g_error_new(PASSING_ERROR, REASON_UNREACHABLE, "595.");
    Wait *wait = start(GUESTIP_MODE_WAIT, "web");

    fixture.find_error->domain = REASON_ERROR;
    pass_ms(10000);
    g_clear_error(&fixture.find_error);
    pass_ms(2000);
    assert_results(wait, "web:ready:10.0.0.1 end");
}

static void test_await_start(void)
{
    Wait *wait = start_counting("web", 0, true);
    pass_ms(20000);

    FakeVm *first = add_vm("web", READY(1));
    first->state = VM_STATE_OFF;
    pass_ms(20000);
    assert_results(wait, "");

    first->exists = false;
    add_vm("web", READY(2));
    pass_ms(3000);
    assert_results(wait, "web:ready:10.0.0.2 end");
}

static void test_await_start_in_vain(void)
{
    Wait *wait = start_counting("web", 1, true);
    pass_ms(300000);
    assert_results(wait, "web:timeout:no-such-vm end");
}

static void test_deleted_during_the_wait(void)
{
    FakeVm *vm = add_vm("web", NULL);
    Wait *wait = start(GUESTIP_MODE_WAIT, "web");

    vm->exists = false;
    pass_ms(100);
    assert_results(wait, "web:failed:no-such-vm end");
}

static void test_count(void)
{
    add_vm("web-1", READY(1));
    assert_results(start_counting("web-*", 1, false), "web-1:ready:10.0.0.1 end");
    assert_results(start_counting("web-*", 2, false), "web-*:failed:no-such-vm end");

    Wait *two = start_counting("web-*", 2, true);
    Wait *three = start_counting("web-*", 3, true);
    assert_results(two, "web-1:ready:10.0.0.1");

    add_vm("web-2", READY(2));
    pass_ms(250);
    assert_results(two, "web-2:ready:10.0.0.2 end");
    pass_ms(300000);
    assert_results(three, "web-1:ready:10.0.0.1 web-2:ready:10.0.0.2 web-*:timeout:no-such-vm end");
}

static void test_count_is_kept_when_a_vm_is_deleted(void)
{
    FakeVm *first = add_vm("web-1", NULL);
    Wait *wait = start_counting("web-*", 1, true);

    first->exists = false;
    pass_ms(1000);
    assert_results(wait, "web-1:failed:no-such-vm end");
}

static void test_watch(void)
{
    FakeVm *first = add_vm("web-1", READY(1));
    Wait *watch = start(GUESTIP_MODE_WATCH, "web-*");
    pass_ms(600000);
    assert_results(watch, "web-1:ready:10.0.0.1");

    FakeVm *second = add_vm("web-2", READY(2));
    pass_ms(2000);
    assert_results(watch, "web-2:ready:10.0.0.2");

    first->state = VM_STATE_OFF;
    pass_ms(60000);
    assert_results(watch, "web-1:not-ready:not-running");

    first->exists = false;
    pass_ms(2000);
    assert_results(watch, "web-1:failed:no-such-vm");

    second->fails_with[TOPIC_AGENT] = REASON_DENIED;
    pass_ms(2000);
    assert_results(watch, "web-2:failed:denied end");
}

static void test_unread_watch_keeps_the_latest(void)
{
    FakeVm *vm = add_vm("web", READY(1));
    Wait *watch = start(GUESTIP_MODE_WATCH, "web");

    for (int i = 0; i < 6000; i++) {
        vm->sees[TOPIC_AGENT] = i % 2 ? READY(1) : READY(2);
        pass_ms(100);
    }
    vm->sees[TOPIC_AGENT] = READY(3);
    pass_ms(100);

    g_auto(GStrv) changes = g_strsplit(wait_take_results(watch), " ", -1);
    g_assert_cmpuint(g_strv_length(changes), ==, 4096);
    g_assert_cmpstr(changes[4095], ==, "web:ready:10.0.0.3");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_engine_test("/targets/failure", test_one_failure_stops_no_other);
    add_engine_test("/targets/twice", test_named_twice_counts_once);
    add_engine_test("/targets/off", test_patterns_and_vms_that_are_off);
    add_engine_test("/targets/deleted", test_deleted_during_the_wait);
    add_engine_test("/connection/first", test_first_connection_must_succeed);
    add_engine_test("/connection/later", test_later_connections_may_fail);
    add_engine_test("/await-start/replaced", test_await_start);
    add_engine_test("/await-start/in-vain", test_await_start_in_vain);
    add_engine_test("/count/reached-or-not", test_count);
    add_engine_test("/count/deleted", test_count_is_kept_when_a_vm_is_deleted);
    add_engine_test("/watch/follows", test_watch);
    add_engine_test("/watch/unread", test_unread_watch_keeps_the_latest);
    return g_test_run();
}
