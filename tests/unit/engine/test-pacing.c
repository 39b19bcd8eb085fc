/* How often the engine asks guests' agents, and how it shares its few calls among many guests. */
#include "fixture.h"

static FakeVm *add_timed_vm(int number, const char *agent)
{
    g_autofree char *name = g_strdup_printf("vm-%d", number);
    FakeVm *vm = add_vm(name, agent);
    vm->takes[TOPIC_AGENT] = agent ? MILLISECONDS(200) : SECONDS(3);
    return vm;
}

static unsigned count_ready(Wait *wait)
{
    g_auto(GStrv) parts = g_strsplit(wait_take_results(wait), ":ready:", -1);
    return MAX(g_strv_length(parts), 1) - 1;
}

static void test_stays_eager_for_as_long_as_asked(void)
{
    FakeVm *vm = add_vm("web", NULL);
    wait_start(wait_new(GUESTIP_MODE_WAIT, "web"));

    pass_ms(50000);
    vm->n_looks[TOPIC_AGENT] = vm->n_looks[TOPIC_LEASE] = 0;
    pass_ms(10000);
    g_assert_cmpuint(vm->n_looks[TOPIC_AGENT], ==, 100);
    g_assert_cmpuint(vm->n_looks[TOPIC_LEASE], <=, 20);
}

static void test_backs_off_and_speeds_up(void)
{
    FakeVm *vm = add_vm("web", NULL);
    wait_start(wait_new(GUESTIP_MODE_WAIT, "web"));

    pass_ms(200000);
    vm->n_looks[TOPIC_AGENT] = 0;
    pass_ms(10000);
    g_assert_cmpuint(vm->n_looks[TOPIC_AGENT], ==, 10);

    vm->sees[TOPIC_AGENT] = ETH0 "fe80::1";
    pass_ms(1000);
    vm->n_looks[TOPIC_AGENT] = 0;
    pass_ms(1000);
    g_assert_cmpuint(vm->n_looks[TOPIC_AGENT], ==, 10);
}

static void test_waits_share_looks(void)
{
    const FakeVm *vm = add_vm("web", NULL);
    for (int i = 0; i < 20; i++)
        wait_start(wait_new(GUESTIP_MODE_WAIT, "web"));

    const unsigned before = vm->n_looks[TOPIC_AGENT];
    pass_ms(1000);
    g_assert_cmpuint(vm->n_looks[TOPIC_AGENT] - before, ==, 10);
}

/* With two calls at a time, asking each guest once takes (10 x 3 s + 90 x 0.2 s) / 2 = 24 s. */
static void test_silent_guests_delay_the_rest_little(void)
{
    for (int i = 0; i < 100; i++)
        add_timed_vm(i, i < 10 ? NULL : ETH0 "10.0.0.5");
    Wait *wait = wait_start(wait_new(GUESTIP_MODE_WAIT, "*"));

    pass_ms(26000);
    g_assert_cmpuint(count_ready(wait), ==, 90);
    g_assert_cmpuint(fixture.peak_agent_calls, ==, 2);
}

static void test_a_call_is_kept_for_guests_that_answer(void)
{
    FakeVm *answering = add_timed_vm(0, ETH0 "fe80::1");
    for (int i = 1; i < 6; i++)
        add_timed_vm(i, NULL);
    wait_start(wait_new(GUESTIP_MODE_WAIT, "*"));

    pass_ms(15000);
    answering->n_looks[TOPIC_AGENT] = 0;
    pass_ms(10000);
    g_assert_cmpuint(answering->n_looks[TOPIC_AGENT], >=, 20);
}

static void test_silent_guests_do_not_starve(void)
{
    FakeVm *late = add_timed_vm(0, NULL);
    for (int i = 1; i < 30; i++)
        add_timed_vm(i, ETH0 "fe80::1");
    Wait *wait = wait_start(wait_new(GUESTIP_MODE_WAIT, "*"));

    pass_ms(20000);
    late->sees[TOPIC_AGENT] = ETH0 "10.0.0.5";
    pass_ms(20000);
    g_assert_cmpuint(count_ready(wait), ==, 1);
}

static void test_lease_counts_when_hung_guests_hold_every_call(void)
{
    add_vm("hung-1", NULL)->takes[TOPIC_AGENT] = SECONDS(1000);
    add_vm("hung-2", NULL)->takes[TOPIC_AGENT] = SECONDS(1000);
    FakeVm *web = add_vm("web", NULL);
    web->sees[TOPIC_LEASE] = "- " MAC_A " 10.0.0.5";
    Wait *wait = wait_start(wait_new(GUESTIP_MODE_WAIT, "*"));

    pass_ms(3000);
    assert_results(wait, "web:ready:10.0.0.5");
    g_assert_cmpuint(web->n_looks[TOPIC_AGENT], ==, 0);
}

static void test_agent_that_was_never_asked_is_not_blamed(void)
{
    add_vm("hung-1", NULL)->takes[TOPIC_AGENT] = SECONDS(1000);
    add_vm("hung-2", NULL)->takes[TOPIC_AGENT] = SECONDS(1000);
    add_vm("web", ETH0 "10.0.0.5");
    Wait *look = wait_start(wait_new(GUESTIP_MODE_GET, "*"));

    pass_ms(3000);
    assert_results(look, "hung-1:not-ready:agent-silent hung-2:not-ready:agent-silent");
    assert_contains(look->last->message, "installed");
    pass_ms(7000);
    assert_results(look, "web:timeout:agent-silent end");
    assert_contains(look->last->message, "has not been asked");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_engine_test("/poll_interval/back-off", test_backs_off_and_speeds_up);
    add_engine_test("/poll_interval/shared", test_waits_share_looks);
    add_engine_test("/pacer/hundred", test_silent_guests_delay_the_rest_little);
    add_engine_test("/pacer/kept-free", test_a_call_is_kept_for_guests_that_answer);
    add_engine_test("/pacer/no-starving", test_silent_guests_do_not_starve);
    add_engine_test("/pacer/all-hung", test_lease_counts_when_hung_guests_hold_every_call);
    add_engine_test("/pacer/never-asked", test_agent_that_was_never_asked_is_not_blamed);
    add_engine_test("/eager", test_stays_eager_for_as_long_as_asked);
    return g_test_run();
}
