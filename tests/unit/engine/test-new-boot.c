/* Waits for a new boot. If the guest already answers when such a wait begins, its addresses count
 * only after it has been seen to reboot. */
#include "fixture.h"

#define LEASE "- " MAC_A " "

static Wait *new_boot_wait(void)
{
    Wait *wait = wait_new(GUESTIP_MODE_WAIT, "web");
    guestip_request_set_new_boot(wait->request, true);
    return wait;
}

/* Leaves the agent silent for a while, and then lets it give that answer. */
static void restart_agent(FakeVm *vm, const char *answer)
{
    vm->sees[TOPIC_AGENT] = NULL;
    pass_ms(5000);
    vm->sees[TOPIC_AGENT] = answer;
    pass_ms(5000);
}

static void test_never_reboots(void)
{
    add_vm("web", ETH0 "10.0.0.5");
    Wait *wait = wait_start(new_boot_wait());

    pass_ms(300000);
    assert_results(wait, "web:timeout:old-boot end");
    assert_contains(wait->last->message, "has not been seen to reboot");
}

static void test_only_the_event_counts_where_there_is_one(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    vm->announces_reboots = true;
    Wait *wait = wait_start(new_boot_wait());

    restart_agent(vm, ETH0 "10.0.0.77");
    assert_results(wait, "");

    vm->sees[TOPIC_AGENT] = ETH0 "10.0.0.5";
    vm->listener->rebooted(vm->listener->data);
    pass_ms(0);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_agent_goes_and_comes(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    vm->sees[TOPIC_LEASE] = LEASE "10.0.0.77";
    Wait *wait = wait_start(new_boot_wait());

    /* The network outlasts the agent as the guest shuts down. */
    vm->sees[TOPIC_AGENT] = NULL;
    pass_ms(60000);
    assert_results(wait, "");

    restart_agent(vm, ETH0 "10.0.0.5");
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_packet_count_tells_a_restart_of_the_agent(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    Wait *wait = wait_start(new_boot_wait());

    /* The count rises during the wait, while nothing else in the agent's answer changes. */
    vm->packets_sent = 10000;
    pass_ms(1000);
    restart_agent(vm, ETH0 "10.0.0.77");
    assert_results(wait, "");

    vm->sees[TOPIC_AGENT] = NULL;
    vm->packets_sent = 9999;
    restart_agent(vm, ETH0 "10.0.0.5");
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_time_out_names_the_packet_count(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    vm->packets_sent = 10000;
    Wait *wait = wait_start(new_boot_wait());

    restart_agent(vm, ETH0 "10.0.0.77");
    pass_ms(300000);
    assert_results(wait, "web:timeout:old-boot end");
    assert_contains(wait->last->message, "count of sent packets did not fall");
}

static void test_new_boot_may_pass_a_low_packet_count(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    vm->packets_sent = 9999;
    Wait *wait = wait_start(new_boot_wait());

    vm->packets_sent = 20000;
    restart_agent(vm, ETH0 "10.0.0.5");
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_packet_count_falls_in_a_late_answer(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.5");
    vm->nics = "";
    vm->packets_sent = 50000;
    Wait *wait = wait_start(new_boot_wait());

    /* The late answer is from the new boot, so later counts must not be compared with its own. */
    vm->takes[TOPIC_AGENT] = SECONDS(2);
    vm->packets_sent = 20000;
    pass_ms(1000);
    vm->takes[TOPIC_AGENT] = 0;
    pass_ms(3000);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_outage_is_no_reboot(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    Wait *wait = wait_start(new_boot_wait());

    for (int topic = 0; topic < N_TOPICS; topic++)
        vm->fails_with[topic] = REASON_UNREACHABLE;
    pass_ms(20000);
    for (int topic = 0; topic < N_TOPICS; topic++)
        vm->fails_with[topic] = REASON_NONE;
    pass_ms(280000);
    assert_results(wait, "web:timeout:old-boot end");
}

static void test_outage_at_the_start_is_no_reboot(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    vm->fails_with[TOPIC_MACHINE] = REASON_UNREACHABLE;
    Wait *wait = wait_start(new_boot_wait());

    pass_ms(20000);
    vm->fails_with[TOPIC_MACHINE] = REASON_NONE;
    pass_ms(280000);
    assert_results(wait, "web:timeout:old-boot end");
}

static void test_slow_hypervisor_is_no_reboot(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    Wait *wait = wait_start(new_boot_wait());

    vm->takes[TOPIC_AGENT] = SECONDS(10);
    pass_ms(5000);
    vm->takes[TOPIC_AGENT] = 0;
    pass_ms(295000);
    assert_results(wait, "web:timeout:old-boot end");
}

static void test_question_waits_in_a_socket(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.5");
    vm->nics = "";
    vm->takes[TOPIC_AGENT] = SECONDS(2);
    Wait *wait = wait_start(new_boot_wait());

    /* An agent that is always this slow has not been away. */
    pass_ms(20000);
    assert_results(wait, "");

    vm->takes[TOPIC_AGENT] = 0;
    pass_ms(3000);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_pause_is_no_reboot(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    vm->state = VM_STATE_PAUSED;
    Wait *wait = wait_start(new_boot_wait());

    pass_ms(20000);
    vm->state = VM_STATE_RUNNING;
    pass_ms(280000);
    assert_results(wait, "web:timeout:old-boot end");
}

static void test_down_at_the_start(void)
{
    FakeVm *vm = add_vm("web", NULL);
    vm->announces_reboots = true;
    Wait *wait = wait_start(new_boot_wait());

    pass_ms(500);
    vm->sees[TOPIC_AGENT] = ETH0 "10.0.0.5";
    pass_ms(500);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_down_at_the_start_with_no_agent(void)
{
    FakeVm *vm = add_vm("web", NULL);
    Wait *wait = wait_start(new_boot_wait());

    pass_ms(5000);
    vm->sees[TOPIC_LEASE] = LEASE "10.0.0.5";
    pass_ms(1000);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_proof_that_follows_the_first_look(void)
{
    FakeVm *vm = add_vm("web", NULL);
    Wait *wait = wait_start(new_boot_wait());

    pass_ms(500);
    vm->sees[TOPIC_LEASE] = LEASE "10.0.0.77";
    pass_ms(300000);
    assert_results(wait, "web:timeout:old-boot end");
}

static void test_off_for_a_moment_at_the_start(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.5");
    vm->state = VM_STATE_OFF;
    Wait *wait = wait_start(new_boot_wait());

    pass_ms(5000);
    vm->state = VM_STATE_RUNNING;
    pass_ms(1000);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_off_for_good(void)
{
    add_vm("web", NULL)->state = VM_STATE_OFF;
    Wait *wait = wait_start(new_boot_wait());

    pass_ms(10000);
    assert_results(wait, "web:failed:not-running end");
}

static void test_cloud_init_of_the_old_boot_is_forgotten(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    vm->fails_with[TOPIC_CLOUD_INIT] = REASON_CLOUD_INIT_FAILED;
    Wait *wait = new_boot_wait();
    guestip_request_set_cloud_init(wait->request, true);
    wait_start(wait);

    pass_ms(5000);
    vm->fails_with[TOPIC_CLOUD_INIT] = REASON_CLOUD_INIT_RUNNING;
    restart_agent(vm, ETH0 "10.0.0.5");
    assert_results(wait, "");

    vm->fails_with[TOPIC_CLOUD_INIT] = REASON_NONE;
    pass_ms(1000);
    assert_results(wait, "web:ready:10.0.0.5 end");
}

static void test_earlier_reboot_under_another_wait(void)
{
    FakeVm *vm = add_vm("web", ETH0 "10.0.0.77");
    wait_start(wait_new(GUESTIP_MODE_WATCH, "web"));
    vm->listener->rebooted(vm->listener->data);
    pass_ms(1000);

    Wait *wait = wait_start(new_boot_wait());
    pass_ms(300000);
    assert_results(wait, "web:timeout:old-boot end");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_engine_test("/reboot/event", test_only_the_event_counts_where_there_is_one);
    add_engine_test("/reboot/agent", test_agent_goes_and_comes);
    add_engine_test("/reboot/cloud-init", test_cloud_init_of_the_old_boot_is_forgotten);
    add_engine_test("/packets/high", test_packet_count_tells_a_restart_of_the_agent);
    add_engine_test("/packets/time-out", test_time_out_names_the_packet_count);
    add_engine_test("/packets/low", test_new_boot_may_pass_a_low_packet_count);
    add_engine_test("/packets/late-answer", test_packet_count_falls_in_a_late_answer);
    add_engine_test("/no-reboot/at-all", test_never_reboots);
    add_engine_test("/no-reboot/outage", test_outage_is_no_reboot);
    add_engine_test("/no-reboot/outage-at-the-start", test_outage_at_the_start_is_no_reboot);
    add_engine_test("/no-reboot/slow-hypervisor", test_slow_hypervisor_is_no_reboot);
    add_engine_test("/reboot/late-answer", test_question_waits_in_a_socket);
    add_engine_test("/no-reboot/pause", test_pause_is_no_reboot);
    add_engine_test("/no-reboot/late-proof", test_proof_that_follows_the_first_look);
    add_engine_test("/no-reboot/earlier", test_earlier_reboot_under_another_wait);
    add_engine_test("/down/agent", test_down_at_the_start);
    add_engine_test("/down/no-agent", test_down_at_the_start_with_no_agent);
    add_engine_test("/down/off-for-a-moment", test_off_for_a_moment_at_the_start);
    add_engine_test("/down/off-for-good", test_off_for_good);
    return g_test_run();
}
