/* Runs the waits that give proxmox_vm_qemu its addresses. */
#include "terraform/providers/telmate/vm/address-outputs.h"

#include "terraform/wait/refresh.h"
#include "terraform/wait/shared-address.h"
#include "terraform/wait/telmate-addresses.h"

void address_outputs_set_unknown(TfValue *state)
{
    for (const char *const *output = telmate_address_outputs; *output; output++)
        tf_set_unknown(state, *output);
    results_set_unknown(state);
}

static TelmateAddressPlan plan_addresses(const ServerVm *vm, const TfValue *state)
{
    /* Without the drive, cloud-init's settings never reach the guest. */
    const StringMap *options = drive_find_cloud_init(vm->options) ? vm->options : NULL;
    g_autofree char *ip = option_get(options, "ipconfig0", "ip");
    g_autofree char *ip6 = option_get(options, "ipconfig0", "ip6");
    g_autofree char *custom_network = option_get(options, "cicustom", "network");

    return telmate_addresses_plan(state, ip, ip6, custom_network != NULL);
}

/* Sets the outputs if that takes no question to the guest agent, and tells whether it did. */
static bool store_without_agent(const ServerVm *vm, const TelmateAddressPlan *plan, TfValue *state)
{
    if (!server_vm_is_running(vm) || !tf_get_bool(state, "define_connection_info")) {
        telmate_addresses_store_none(state);
        results_clear(state);
        return true;
    }
    if (server_vm_has_agent(vm) && (plan->has_rules || plan->ipv4.awaited || plan->ipv6.awaited))
        return false;
    telmate_addresses_store_static(plan, state);
    return true;
}

static VmWait *wait_new(const ServerVm *vm, GuestipMode mode, uint64_t milliseconds, GError **error)
{
    g_autoptr(VmWait) wait = vm_wait_new(mode);
    g_autoptr(GuestipError) problem = NULL;
    GuestipRequest *request = vm_wait_get_request(wait);

    /* A URI with no host means the endpoint that the client was given. */
    if (!guestip_request_add_vm(request, "proxmox://", number_text(vm->id).text, &problem)) {
        propagate_guestip_error(problem, error);
        return NULL;
    }
    guestip_request_set_second_best(request, true);
    if (mode == GUESTIP_MODE_WAIT)
        guestip_request_set_timeout(request, MAX(milliseconds, 1));
    return g_steal_pointer(&wait);
}

static VmWait *run_wait(const ServerVm *vm, const TelmateAddressPlan *plan, GuestipMode mode,
                        GError **error)
{
    const ApiContext *context = vm->context;
    const TfValue *state = context->call->state;
    const uint64_t milliseconds = tf_get_int(state, "agent_timeout") * UINT64_C(1000);
    g_autoptr(VmWait) wait = wait_new(vm, mode, milliseconds, error);

    if (!wait || !telmate_addresses_add_conditions(plan, state, wait, error) ||
        !vm_wait_run(wait, context->cluster->client, context->cancellable, error))
        return NULL;
    return g_steal_pointer(&wait);
}

static void wait_for_late_ipv6(const ServerVm *vm, const TelmateAddressPlan *plan)
{
    const ApiContext *context = vm->context;
    g_autoptr(VmWait) wait = wait_new(vm, GUESTIP_MODE_WAIT, TELMATE_LATE_IPV6_MILLISECONDS, NULL);

    if (wait)
        telmate_addresses_wait_for_ipv6(plan, context->call->state, wait, context->cluster->client,
                                        context->cancellable);
}

static void warn_if_rules_are_unchecked(const ServerVm *vm, TfCall *call)
{
    const bool reports = tf_get_bool(call->state, "define_connection_info");

    if (!reports || !server_vm_has_agent(vm)) {
        tf_warning(call, "network", "No address was waited for", "The rules were not checked: %s.",
                   reports ? "the agent is not enabled" : "define_connection_info is false");
    }
}

bool address_outputs_wait(const ServerVm *vm, GError **error)
{
    TfCall *call = vm->context->call;
    g_auto(TelmateAddressPlan) plan = plan_addresses(vm, call->state);

    if (plan.has_rules)
        warn_if_rules_are_unchecked(vm, call);
    if (store_without_agent(vm, &plan, call->state))
        return true;

    g_autoptr(VmWait) wait = run_wait(vm, &plan, GUESTIP_MODE_WAIT, error);

    if (!wait)
        return false;

    const GuestipResult *result = vm_wait_get_result(wait);

    vm_wait_store(wait, call->state);
    telmate_addresses_store(&plan, call->state, result);
    if (guestip_result_get_status(result) == GUESTIP_STATUS_READY &&
        telmate_addresses_ipv6_may_follow(&plan, call->state))
        wait_for_late_ipv6(vm, &plan);
    return vm_wait_report(wait, call, plan.has_rules ? "network" : "agent_timeout",
                          !plan.has_rules);
}

bool address_outputs_refresh(const ServerVm *vm, GError **error)
{
    TfCall *call = vm->context->call;
    g_auto(TelmateAddressPlan) plan = plan_addresses(vm, call->state);

    if (store_without_agent(vm, &plan, call->state))
        return true;

    g_autoptr(VmWait) wait = run_wait(vm, &plan, GUESTIP_MODE_GET, error);

    if (!wait)
        return false;
    warn_of_shared_address(call, NULL, vm_wait_get_result(wait));

    const VmRefresh outcome = vm_wait_refresh(wait, call->state);

    /* An empty ssh_port means that the outputs have not been set since the VM started. */
    if (outcome == VM_REFRESH_RENEWED || outcome == VM_REFRESH_LOST ||
        !tf_get_nonempty(call->state, "ssh_port"))
        telmate_addresses_store(&plan, call->state, vm_wait_get_result(wait));
    return true;
}
