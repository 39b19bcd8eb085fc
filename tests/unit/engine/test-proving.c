/* How the engine has a guest prove that it holds an address, by sending it questions such as ARP
 * requests. A DHCP lease alone may be left over from an earlier boot. */
#include "fixture.h"

#define LEASED "10.0.0.5"
#define OTHER "10.0.0.6"
#define SIX "2001:db8::5"

static FakeVm *add_leased_vm(const char *name, AskedBy asked_by)
{
    FakeVm *vm = add_vm(name, NULL);

    fixture.can_ask = true;
    vm->fails_with[TOPIC_AGENT] = REASON_NO_SOURCE;
    vm->sees[TOPIC_LEASE] = "- " MAC_A " presumed=" LEASED;
    vm->asked_by = asked_by;
    return vm;
}

static Wait *start(GuestipMode mode)
{
    return wait_start(wait_new(mode, "web"));
}

static void test_lease_waits_for_the_guest(void)
{
    FakeVm *vm = add_leased_vm("web", ASKED_BY_FRAME);
    Wait *wait = start(GUESTIP_MODE_WAIT);

    pass_ms(4000);
    assert_results(wait, "");

    vm->holds = LEASED;
    pass_ms(50);
    assert_results(wait, "web:ready:" LEASED " end");
    g_assert_true(guestip_result_is_confirmed(wait->last));
}

static void test_nothing_is_asked_while_the_agent_answers(void)
{
    FakeVm *vm = add_leased_vm("web", ASKED_BY_FRAME);

    vm->fails_with[TOPIC_AGENT] = REASON_NONE;
    vm->sees[TOPIC_AGENT] = ETH0 "fe80::1";
    vm->takes[TOPIC_AGENT] = MILLISECONDS(300);
    start(GUESTIP_MODE_WAIT);
    pass_ms(5000);
    g_assert_cmpuint(vm->n_questions, ==, 0);
}

static void test_questions_slow_down(void)
{
    FakeVm *vm = add_leased_vm("web", ASKED_BY_FRAME);

    start(GUESTIP_MODE_WAIT);
    pass_ms(999);
    g_assert_cmpuint(vm->n_questions, >=, 90);
    g_assert_cmpuint(vm->n_questions, <=, 100);

    pass_ms(9200);
    vm->n_questions = 0;
    pass_ms(20000);
    g_assert_cmpuint(vm->n_questions, ==, 20);
}

static void test_renewal_makes_questions_frequent_again(void)
{
    FakeVm *vm = add_leased_vm("web", ASKED_BY_FRAME);

    vm->sees[TOPIC_LEASE] = "- " MAC_A " stale=" LEASED;
    Wait *wait = start(GUESTIP_MODE_WAIT);
    pass_ms(30300);
    vm->sees[TOPIC_LEASE] = "- " MAC_A " presumed=" LEASED;
    vm->listener->changed(vm->listener->data, TOPIC_BIT(TOPIC_LEASE));
    pass_ms(40);

    vm->holds = LEASED;
    pass_ms(11);
    assert_results(wait, "web:ready:" LEASED " end");
}

static void test_all_vms_share_a_budget(void)
{
    unsigned n_questions = 0;

    for (int i = 0; i < 200; i++) {
        g_autofree char *name = g_strdup_printf("web%d", i);
        add_leased_vm(name, ASKED_BY_FRAME);
    }
    wait_start(wait_new(GUESTIP_MODE_WAIT, "web*"));
    pass_ms(999);

    for (guint i = 0; i < fixture.vms->len; i++) {
        const FakeVm *vm = fixture.vms->pdata[i];
        g_assert_cmpuint(vm->n_questions, >=, 3);
        n_questions += vm->n_questions;
    }
    g_assert_cmpuint(n_questions, <=, 2000);
}

static void test_one_look_gives_a_dead_lease_its_time(void)
{
    add_leased_vm("web", ASKED_BY_FRAME);
    Wait *wait = start(GUESTIP_MODE_GET);

    pass_ms(800);
    assert_results(wait, "");
    pass_ms(200);
    assert_results(wait, "web:not-ready:no-address end");
}

static void test_dead_lease_does_not_hold_up_a_live_one(void)
{
    FakeVm *vm = add_leased_vm("web", ASKED_BY_FRAME);

    vm->sees[TOPIC_LEASE] = "- " MAC_A " presumed=" OTHER " stale=" LEASED;
    vm->holds = LEASED;
    Wait *wait = start(GUESTIP_MODE_GET);
    pass_ms(150);
    assert_results(wait, "web:ready:" LEASED " end");
}

static void test_later_wait_needs_its_own_proof(void)
{
    FakeVm *vm = add_leased_vm("web", ASKED_BY_FRAME);
    Wait *watch = NULL;

    vm->holds = LEASED;
    watch = start(GUESTIP_MODE_WATCH);
    pass_ms(5000);
    assert_results(watch, "web:ready:" LEASED);

    vm->holds = NULL;
    Wait *wait = start(GUESTIP_MODE_WAIT);
    pass_ms(5000);
    assert_results(wait, "");
    assert_results(watch, "web:not-ready:no-address");
}

static void test_address_that_is_given_up_does_not_settle(void)
{
    FakeVm *vm = add_leased_vm("web", ASKED_BY_FRAME);
    Wait *wait = wait_new(GUESTIP_MODE_WAIT, "web");

    vm->holds = LEASED;
    guestip_request_set_settle(wait->request, 2500);
    wait_start(wait);
    pass_ms(2400);
    vm->holds = NULL;
    pass_ms(10000);
    assert_results(wait, "");
}

static void test_reboot_voids_a_proof(void)
{
    FakeVm *vm = add_leased_vm("web", ASKED_BY_FRAME);
    Wait *watch = NULL;

    vm->holds = LEASED;
    watch = start(GUESTIP_MODE_WATCH);
    pass_ms(100);
    assert_results(watch, "web:ready:" LEASED);

    vm->holds = NULL;
    vm->listener->rebooted(vm->listener->data);
    pass_ms(1100);
    assert_results(watch, "web:not-ready:no-address");
}

static void test_slow_login_is_not_taken_for_a_guest_that_is_down(void)
{
    FakeVm *vm = add_leased_vm("web", ASKED_NOT_YET);
    Wait *wait = wait_new(GUESTIP_MODE_WAIT, "web");

    guestip_request_set_new_boot(wait->request, true);
    wait_start(wait);
    pass_ms(5000);
    vm->asked_by = ASKED_REMOTELY;
    vm->holds = LEASED;
    pass_ms(5000);
    assert_results(wait, "");

    vm->listener->rebooted(vm->listener->data);
    pass_ms(100);
    assert_results(wait, "web:ready:" LEASED " end");
}

static void test_lease_stands_where_nothing_can_ask(void)
{
    add_leased_vm("web", ASKED_NOT_AT_ALL);
    Wait *wait = start(GUESTIP_MODE_WAIT);

    pass_ms(1);
    assert_results(wait, "web:ready:" LEASED " end");
    g_assert_false(guestip_result_is_confirmed(wait->last));
}

static Wait *wait_for_ipv6(FakeVm *vm, const char *agent)
{
    Wait *wait = wait_new(GUESTIP_MODE_WAIT, "web");

    vm->fails_with[TOPIC_AGENT] = REASON_NONE;
    vm->sees[TOPIC_AGENT] = agent;
    g_assert_true(guestip_request_add_rule(wait->request, GUESTIP_FAMILY_IPV6, "!link", NULL));
    return wait_start(wait);
}

static void test_agents_ipv6_address_waits_for_an_answer(void)
{
    FakeVm *vm = add_leased_vm("web", ASKED_BY_FRAME);
    Wait *wait = wait_for_ipv6(vm, ETH0 SIX);

    pass_ms(5000);
    assert_results(wait, "");
    vm->holds = SIX;
    pass_ms(100);
    assert_results(wait, "web:ready:" SIX " end");
}

static void test_new_ipv6_address_is_held_where_nothing_can_ask(void)
{
    FakeVm *vm = add_vm("web", NULL);
    Wait *wait = wait_for_ipv6(vm, ETH0 "fe80::1");

    pass_ms(1000);
    vm->sees[TOPIC_AGENT] = ETH0 "fe80::1 " SIX;
    pass_ms(2000);
    assert_results(wait, "");
    pass_ms(300);
    assert_results(wait, "web:ready:" SIX " end");

    assert_results(wait_for_ipv6(vm, ETH0 SIX), "web:ready:" SIX " end");
}

static void test_ipv6_address_that_may_be_on_a_vlan_is_not_asked_for(void)
{
    FakeVm *vm = add_leased_vm("web", ASKED_BY_FRAME);

    assert_results(wait_for_ipv6(vm, "eth0 " MAC_A "; eth0.7 " MAC_A " " SIX),
                   "web:ready:" SIX " end");
    g_assert_cmpuint(vm->n_questions, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_engine_test("/proving/lease", test_lease_waits_for_the_guest);
    add_engine_test("/proving/agent-answers", test_nothing_is_asked_while_the_agent_answers);
    add_engine_test("/proving/pace/slows-down", test_questions_slow_down);
    add_engine_test("/proving/pace/renewal", test_renewal_makes_questions_frequent_again);
    add_engine_test("/proving/pace/shared", test_all_vms_share_a_budget);
    add_engine_test("/proving/one-look/dead-lease", test_one_look_gives_a_dead_lease_its_time);
    add_engine_test("/proving/one-look/two-leases", test_dead_lease_does_not_hold_up_a_live_one);
    add_engine_test("/proving/later-wait", test_later_wait_needs_its_own_proof);
    add_engine_test("/proving/settle", test_address_that_is_given_up_does_not_settle);
    add_engine_test("/proving/reboot", test_reboot_voids_a_proof);
    add_engine_test("/proving/new-boot", test_slow_login_is_not_taken_for_a_guest_that_is_down);
    add_engine_test("/proving/impossible", test_lease_stands_where_nothing_can_ask);
    add_engine_test("/proving/ipv6/asked", test_agents_ipv6_address_waits_for_an_answer);
    add_engine_test("/proving/ipv6/held", test_new_ipv6_address_is_held_where_nothing_can_ask);
    add_engine_test("/proving/ipv6/vlan", test_ipv6_address_that_may_be_on_a_vlan_is_not_asked_for);
    return g_test_run();
}
