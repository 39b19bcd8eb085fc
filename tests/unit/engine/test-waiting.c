/* When the engine ends its wait for one VM, and with which result. */
#include "fixture.h"

#define LEASE "- " MAC_A " "

static Wait *wait_for_web(void)
{
    return wait_start(wait_new(GUESTIP_MODE_WAIT, "web"));
}

static void notify(const FakeVm *vm, TopicSet topics)
{
    vm->listener->changed(vm->listener->data, topics);
    pass_ms(0);
}

static void test_boot(void)
{
    FakeVm *vm = add_vm("web", NULL);
    Wait *wait = wait_for_web();

    pass_ms(20000);
    vm->sees[TOPIC_AGENT] = ETH0 "fe80::1 169.254.1.1";
    pass_ms(60000);
    assert_results(wait, "");

    vm->sees[TOPIC_AGENT] = ETH0 "10.0.0.5";
    notify(vm, TOPIC_BIT(TOPIC_AGENT));
    assert_results(wait, "web:ready:10.0.0.5 end");
    g_assert_null(vm->listener);
}

static void test_deadline(void)
{
    add_vm("web", ETH0 "fe80::1");
    Wait *wait = wait_for_web();

    pass_ms(5 * 60000 - 1);
    assert_results(wait, "");
    pass_ms(1);
    assert_results(wait, "web:timeout:rules-unmet end");
    assert_contains(wait->last->message, "after 5m");
}

static void test_first_change_does_not_await_the_agent(void)
{
    add_vm("web", NULL)->takes[TOPIC_AGENT] = SECONDS(1000);
    Wait *wait = wait_for_web();

    pass_ms(499);
    g_assert_null(event_queue_pop(wait->events));
    pass_ms(1);
    GuestipEvent *event = event_queue_pop(wait->events);
    g_assert_cmpint(event->type, ==, GUESTIP_EVENT_CHANGE);
    g_assert_cmpstr(guestip_result_get_reason(event->result), ==, "agent-silent");
    event_free(event);
}

static void test_silence_points_at_cloud_init(void)
{
    add_vm("web", NULL)->takes[TOPIC_AGENT] = SECONDS(1000);
    Wait *wait = wait_for_web();

    pass_ms(5 * 60000);
    assert_results(wait, "web:timeout:agent-silent end");
    assert_contains(wait->last->message, "cloud-init");
}

static void test_cancel_while_blocked(void)
{
    add_vm("web", NULL)->takes[TOPIC_AGENT] = SECONDS(1000);
    Wait *wait = wait_for_web();

    engine_wait_cancel(wait->engine_wait);
    engine_wait_cancel(wait->engine_wait);
    assert_results(wait, "web:cancelled:agent-silent end");
}

static void test_lease_awaits_the_agents_first_word(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.5");
    vm->takes[TOPIC_AGENT] = SECONDS(2);
    vm->sees[TOPIC_LEASE] = LEASE "10.0.0.77";
    Wait *wait = wait_for_web();

    pass_ms(2000);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_slow_hypervisor_takes_none_of_the_agents_time(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.5");
    vm->takes[TOPIC_MACHINE] = SECONDS(4);
    vm->takes[TOPIC_AGENT] = MILLISECONDS(10);
    vm->sees[TOPIC_LEASE] = LEASE "10.0.0.77";
    Wait *wait = wait_for_web();

    pass_ms(4010);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_lease_outlasts_a_hung_agent(void)
{
    FakeVm *vm = add_vm("web", NULL);
    vm->takes[TOPIC_AGENT] = SECONDS(1000);
    vm->sees[TOPIC_LEASE] = LEASE "10.0.0.77";
    Wait *wait = wait_for_web();

    pass_ms(3000);
    assert_results(wait, "web:ready:10.0.0.77 end");

    /* The next wait finds that call still under way, and adds none. */
    assert_results(wait_for_web(), "web:ready:10.0.0.77 end");
    g_assert_cmpuint(vm->n_looks[TOPIC_AGENT], ==, 1);
}

static void test_agent_that_comes_back_with_the_same_answer(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.5");
    Wait *watch = wait_start(wait_new(GUESTIP_MODE_WATCH, "web"));

    vm->takes[TOPIC_AGENT] = SECONDS(5);
    pass_ms(4000);
    assert_results(watch, "web:ready:10.0.0.5 web:not-ready:agent-silent");

    vm->takes[TOPIC_AGENT] = 0;
    pass_ms(2000);
    assert_results(watch, "web:ready:10.0.0.5");
}

static void test_reboot_discards_a_look_under_way(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    vm->takes[TOPIC_AGENT] = SECONDS(1);
    Wait *wait = wait_for_web();

    vm->listener->rebooted(vm->listener->data);
    vm->sees[TOPIC_AGENT] = ETH0 "10.0.0.5";
    pass_ms(2000);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_reboot_discards_the_host_keys(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.5");
    vm->sees[TOPIC_KEY_RENEWAL] = "";
    vm->sees[TOPIC_HOST_KEYS] = "old key";
    Wait *watch = wait_new(GUESTIP_MODE_WATCH, "web");
    guestip_request_set_host_keys(watch->request, GUESTIP_HOST_KEYS_REQUIRED);
    wait_start(watch);
    pass_ms(1000);
    wait_take_results(watch);
    g_assert_cmpstr(guestip_result_get_host_keys(watch->last)[0], ==, "old key");

    vm->sees[TOPIC_AGENT] = ETH0 "10.0.0.6";
    vm->sees[TOPIC_HOST_KEYS] = "new key";
    vm->listener->rebooted(vm->listener->data);
    pass_ms(1000);
    wait_take_results(watch);
    g_assert_cmpstr(guestip_result_get_host_keys(watch->last)[0], ==, "new key");
}

static char *word_advice(GuestipAdvice advice, const char *value, void *data)
{
    g_assert_cmpint(advice, ==, GUESTIP_ADVICE_SET_CA_FILE);
    return g_strdup("Our own advice.");
}

static Wait *wait_for_untrusted_keys(GuestipHostKeys host_keys)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.5");
    vm->fails_with[TOPIC_KEY_RENEWAL] = REASON_UNTRUSTED;
    vm->advice = ADVICE_SET_CA_FILE;

    Wait *wait = wait_new(GUESTIP_MODE_WAIT, "web");
    guestip_request_set_host_keys(wait->request, host_keys);
    wait_start(wait);
    pass_ms(1000);
    return wait;
}

static void test_required_keys_keep_advice(void)
{
    Wait *wait = wait_for_untrusted_keys(GUESTIP_HOST_KEYS_REQUIRED);
    assert_results(wait, "web:failed:no-host-keys end");

    g_autofree char *message = guestip_result_format_message(wait->last, word_advice, NULL);
    g_assert_true(g_str_has_suffix(message, "The fake VM says no. Our own advice."));
}

static void test_optional_keys_keep_advice(void)
{
    Wait *wait = wait_for_untrusted_keys(GUESTIP_HOST_KEYS_OPTIONAL);
    assert_results(wait, "web:ready:10.0.0.5 end");

    g_autofree char *warning = guestip_result_format_warning(wait->last, 0, word_advice, NULL);
    g_assert_cmpstr(warning, ==,
                    "Its SSH host keys cannot be read. The fake VM says no. Our own advice.");
}

static void test_new_wait_looks_afresh(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    vm->takes[TOPIC_AGENT] = MILLISECONDS(10);
    wait_start(wait_new(GUESTIP_MODE_WATCH, "web"));

    pass_ms(50);
    vm->sees[TOPIC_AGENT] = ETH0 "10.0.0.5";
    Wait *wait = wait_for_web();
    pass_ms(10);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static Wait *wait_to_settle(uint64_t milliseconds)
{
    Wait *wait = wait_new(GUESTIP_MODE_WAIT, "web");
    guestip_request_set_settle(wait->request, milliseconds);
    return wait_start(wait);
}

static void test_settle_starts_again(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    Wait *wait = wait_to_settle(10000);

    pass_ms(9000);
    vm->sees[TOPIC_AGENT] = ETH0 "10.0.0.5";
    notify(vm, TOPIC_BIT(TOPIC_AGENT));
    pass_ms(9999);
    assert_results(wait, "");
    pass_ms(1);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_settle_takes_a_last_look(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    Wait *wait = wait_to_settle(50);

    pass_ms(49);
    vm->sees[TOPIC_AGENT] = ETH0 "10.0.0.5";
    pass_ms(51);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_unsettled_at_the_deadline(void)
{
    add_vm("web", ETH0 "10.0.0.5");
    Wait *wait = wait_to_settle(600000);

    pass_ms(300000);
    assert_results(wait, "web:timeout:unsettled end");
}

static void test_second_best_holds_for_30_s(void)
{
    add_vm("web", ETH0 "fd00::5");
    Wait *wait = wait_for_web();

    pass_ms(29999);
    assert_results(wait, "");
    pass_ms(1);
    assert_results(wait, "web:ready:fd00::5 end");
    g_assert_cmpuint(wait->last->warnings->len, ==, 1);
}

static void test_second_best_at_the_deadline_but_not_on_cancel(void)
{
    add_vm("web", ETH0 "fd00::5");
    Wait *timed = wait_new(GUESTIP_MODE_WAIT, "web");
    guestip_request_set_timeout(timed->request, 5000);
    wait_start(timed);
    Wait *cancelled = wait_for_web();

    pass_ms(5000);
    engine_wait_cancel(cancelled->engine_wait);
    assert_results(timed, "web:ready:fd00::5 end");
    assert_results(cancelled, "web:cancelled:rules-unmet end");
}

static void test_second_best_settles_before_the_deadline(void)
{
    add_vm("web", ETH0 "fd00::5");
    Wait *wait = wait_new(GUESTIP_MODE_WAIT, "web");
    guestip_request_set_timeout(wait->request, 20000);
    guestip_request_set_settle(wait->request, 5000);
    wait_start(wait);

    pass_ms(19999);
    assert_results(wait, "");
    pass_ms(1);
    assert_results(wait, "web:ready:fd00::5 end");
}

static void test_one_look_and_second_bests(void)
{
    add_vm("six", ETH0 "fd00::5");
    add_vm("clone", ETH0 "10.0.0.77")->nics = "0 " MAC_A " 10.0.0.5";

    assert_results(wait_start(wait_new(GUESTIP_MODE_GET, "six")), "six:not-ready:rules-unmet end");
    assert_results(wait_start(wait_new(GUESTIP_MODE_GET, "clone")), "clone:ready:10.0.0.77 end");
}

static void test_one_look_names_a_second_best(void)
{
    add_vm("six", ETH0 "fd00::5");
    Wait *look = wait_start(wait_new(GUESTIP_MODE_GET, "six"));

    assert_results(look, "six:not-ready:rules-unmet end");
    g_assert_cmpstr(guestip_result_get_second_best(look->last), ==, "fd00::5");
    g_assert_false(guestip_result_is_confirmed(look->last));
    assert_contains(look->last->message, "fd00::5 is a second best");
}

static void test_undated_lease_is_a_second_best(void)
{
    add_vm("web", NULL)->sees[TOPIC_LEASE] = LEASE "undated=10.0.0.5";
    Wait *wait = wait_new(GUESTIP_MODE_WAIT, "web");
    guestip_request_add_rule(wait->request, GUESTIP_FAMILY_IPV4, "private", NULL);
    wait_start(wait);
    assert_results(wait_start(wait_new(GUESTIP_MODE_GET, "web")), "web:ready:10.0.0.5 end");

    pass_ms(29999);
    assert_results(wait, "");
    pass_ms(1);
    assert_results(wait, "web:ready:10.0.0.5 end");
    assert_contains(guestip_result_get_warning(wait->last, 0), "from this boot");
    g_assert_false(guestip_result_is_confirmed(wait->last));
}

static void test_agent_awaits_the_lease_only_to_choose(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.5");
    vm->sees[TOPIC_LEASE] = LEASE "10.0.0.5";
    vm->takes[TOPIC_LEASE] = SECONDS(1);
    assert_results(wait_for_web(), "web:ready:10.0.0.5 end");

    pass_ms(1000);
    vm->sees[TOPIC_AGENT] = ETH0 "10.0.0.10 10.0.0.5";
    Wait *wait = wait_for_web();
    pass_ms(1000);
    assert_results(wait, "web:ready:10.0.0.5 end");
    g_assert_true(guestip_result_is_confirmed(wait->last));
}

#define SECOND_NIC "; eth1 " MAC_B " 10.0.1.5"

static FakeVm *add_vm_with_two_nics(const char *agent)
{
    FakeVm *vm = add_vm("web", agent);
    vm->nics = "0 " MAC_A "; 1 " MAC_B;
    return vm;
}

static void test_earlier_nic_catches_up(void)
{
    FakeVm *vm = add_vm_with_two_nics(ETH0 "fd00::5 169.254.1.1" SECOND_NIC);
    Wait *wait = wait_for_web();

    pass_ms(2800);
    vm->sees[TOPIC_AGENT] = ETH0 "10.0.0.5" SECOND_NIC;
    pass_ms(100);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_earlier_nic_gets_3_s(void)
{
    add_vm_with_two_nics(ETH0 "fe80::5" SECOND_NIC);
    Wait *wait = wait_for_web();
    Wait *hurried = wait_new(GUESTIP_MODE_WAIT, "web");
    guestip_request_set_timeout(hurried->request, 1000);
    wait_start(hurried);

    pass_ms(2999);
    assert_results(hurried, "web:ready:10.0.1.5 end");
    assert_results(wait, "");
    pass_ms(1);
    assert_results(wait, "web:ready:10.0.1.5 end");
}

static void test_earlier_nic_is_not_awaited(void)
{
    FakeVm *vm = add_vm_with_two_nics(ETH0 "fe80::5" SECOND_NIC);
    assert_results(wait_start(wait_new(GUESTIP_MODE_GET, "web")), "web:ready:10.0.1.5 end");

    Wait *selecting = wait_new(GUESTIP_MODE_WAIT, "web");
    guestip_request_add_condition(selecting->request, "1", NULL);
    assert_results(wait_start(selecting), "web:ready:10.0.1.5 end");

    vm->nics = "0 " MAC_A " down; 1 " MAC_B;
    assert_results(wait_for_web(), "web:ready:10.0.1.5 end");

    vm->nics = "0 " MAC_A "; 1 " MAC_B;
    vm->sees[TOPIC_AGENT] = ETH0 "203.0.113.5" SECOND_NIC;
    Wait *with_rule = wait_new(GUESTIP_MODE_WAIT, "web");
    guestip_request_add_rule(with_rule->request, GUESTIP_FAMILY_IPV4, "private", NULL);
    assert_results(wait_start(with_rule), "web:ready:10.0.1.5 end");
}

static void test_off_fails_at_once(void)
{
    add_vm("web", NULL)->state = VM_STATE_OFF;
    assert_results(wait_for_web(), "web:failed:not-running end");
}

static void test_stopping_gets_10_s(void)
{
    FakeVm *vm = add_vm("web", NULL);
    Wait *wait = wait_for_web();

    vm->state = VM_STATE_PAUSED;
    pass_ms(60000);
    vm->state = VM_STATE_OFF;
    notify(vm, TOPIC_BIT(TOPIC_MACHINE));
    pass_ms(9999);
    assert_results(wait, "");
    pass_ms(1);
    assert_results(wait, "web:failed:not-running end");
}

static void test_outage_is_waited_out(void)
{
    FakeVm *vm = add_vm("web", NULL);
    Wait *wait = wait_for_web();

    for (int topic = 0; topic < N_TOPICS; topic++)
        vm->fails_with[topic] = REASON_UNREACHABLE;
    pass_ms(300000);
    assert_results(wait, "web:timeout:unreachable end");
}

static void test_no_source_needs_all_to_lack(void)
{
    FakeVm *vm = add_vm("web", NULL);
    vm->fails_with[TOPIC_AGENT] = REASON_NO_SOURCE;
    assert_results(wait_for_web(), "");

    vm->fails_with[TOPIC_LEASE] = REASON_NO_SOURCE;
    assert_results(wait_for_web(), "web:failed:no-source end");
}

static void test_addresses_are_read_after_cloud_init(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    vm->fails_with[TOPIC_CLOUD_INIT] = REASON_CLOUD_INIT_RUNNING;
    Wait *wait = wait_new(GUESTIP_MODE_WAIT, "web");
    guestip_request_set_cloud_init(wait->request, true);
    wait_start(wait);

    pass_ms(10050);
    vm->sees[TOPIC_AGENT] = ETH0 "10.0.0.5";
    vm->fails_with[TOPIC_CLOUD_INIT] = REASON_NONE;
    notify(vm, TOPIC_BIT(TOPIC_CLOUD_INIT));
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_what_the_back_end_cannot_tell(void)
{
    add_vm("web", NULL)->takes[TOPIC_AGENT] = SECONDS(1000);
    Wait *wait = wait_new(GUESTIP_MODE_WAIT, "web");
    guestip_request_set_routable(wait->request, true);
    assert_results(wait_start(wait), "web:failed:unsupported end");
}

static void test_shared_address_is_warned_of(void)
{
    add_vm("one", ETH0 "10.0.0.5");
    add_vm("two", ETH0 "10.0.0.5");
    Wait *wait = wait_start(wait_new(GUESTIP_MODE_WAIT, "one two"));

    assert_results(wait, "one:ready:10.0.0.5 two:ready:10.0.0.5 end");
    assert_contains(guestip_result_get_warning(wait->last, 0), "also the address of one");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_engine_test("/boot", test_boot);
    add_engine_test("/deadline", test_deadline);
    add_engine_test("/first-change", test_first_change_does_not_await_the_agent);
    add_engine_test("/silence-and-cloud-init", test_silence_points_at_cloud_init);
    add_engine_test("/cancel-while-blocked", test_cancel_while_blocked);
    add_engine_test("/sources/agent-first", test_lease_awaits_the_agents_first_word);
    add_engine_test("/sources/slow-hypervisor", test_slow_hypervisor_takes_none_of_the_agents_time);
    add_engine_test("/sources/hung-agent", test_lease_outlasts_a_hung_agent);
    add_engine_test("/sources/agent-comes-back", test_agent_that_comes_back_with_the_same_answer);
    add_engine_test("/sources/none", test_no_source_needs_all_to_lack);
    add_engine_test("/freshness/reboot", test_reboot_discards_a_look_under_way);
    add_engine_test("/freshness/host-keys", test_reboot_discards_the_host_keys);
    add_engine_test("/freshness/new-wait", test_new_wait_looks_afresh);
    add_engine_test("/freshness/cloud-init", test_addresses_are_read_after_cloud_init);
    add_engine_test("/host-keys/required-advice", test_required_keys_keep_advice);
    add_engine_test("/host-keys/optional-advice", test_optional_keys_keep_advice);
    add_engine_test("/settle/starts-again", test_settle_starts_again);
    add_engine_test("/settle/last-look", test_settle_takes_a_last_look);
    add_engine_test("/settle/deadline", test_unsettled_at_the_deadline);
    add_engine_test("/second-best/hold", test_second_best_holds_for_30_s);
    add_engine_test("/second-best/deadline", test_second_best_at_the_deadline_but_not_on_cancel);
    add_engine_test("/second-best/settled", test_second_best_settles_before_the_deadline);
    add_engine_test("/second-best/one-look", test_one_look_and_second_bests);
    add_engine_test("/second-best/named", test_one_look_names_a_second_best);
    add_engine_test("/second-best/undated", test_undated_lease_is_a_second_best);
    add_engine_test("/sources/lease-breaks-a-tie", test_agent_awaits_the_lease_only_to_choose);
    add_engine_test("/earlier-nic/catches-up", test_earlier_nic_catches_up);
    add_engine_test("/earlier-nic/hold", test_earlier_nic_gets_3_s);
    add_engine_test("/earlier-nic/no-hold", test_earlier_nic_is_not_awaited);
    add_engine_test("/state/off", test_off_fails_at_once);
    add_engine_test("/state/stopping", test_stopping_gets_10_s);
    add_engine_test("/state/outage", test_outage_is_waited_out);
    add_engine_test("/unsupported", test_what_the_back_end_cannot_tell);
    add_engine_test("/shared-address", test_shared_address_is_warned_of);
    return g_test_run();
}
