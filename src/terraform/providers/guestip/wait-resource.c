/* guestip_wait, as a resource and as a data source. */
#include "terraform/providers/guestip/provider.h"
#include "terraform/wait/advice.h"
#include "terraform/wait/ready.h"
#include "terraform/wait/refresh.h"
#include "terraform/wait/shared-address.h"
#include "util/pattern.h"

#define DEFAULT_TIMEOUT G_STRINGIFY(GUESTIP_DEFAULT_WAIT_MINUTES) "m"

static bool validate_selector(const TfValue *value, GError **error)
{
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);
    g_autoptr(GuestipError) problem = NULL;

    return guestip_request_add_condition(request, tf_get_string(value, NULL), &problem) ||
           propagate_guestip_error(problem, error);
}

static const TfAttribute network_device_attributes[] = {
    { "nic", &tf_string, TF_OPTIONAL, .validate = validate_selector,
      .doc = "Which NIC, if not the one with this block's index: `any`, `all`, an index, a MAC, or "
             "an interface's name in the guest. With `all`, `waited_for_*` lists the addresses of "
             "one NIC after another." },
    RULE_ATTRIBUTES(0),
    { 0 },
};

/* `triggers` comes first so that the data source's table can start after it. */
static const TfAttribute attributes[] = {
    { "triggers", &tf_string_map, TF_OPTIONAL | TF_REPLACES,
      .doc = "Any values. They stand for what should lead to a new wait." },
    { "vm", &tf_string, TF_OPTIONAL | TF_REPLACES,
      .doc = "The VM's id, UUID or name, or a pattern that matches one name. Required, unless "
             "`uri` is an agent's socket." },
    { "uri", &tf_string, TF_OPTIONAL | TF_REPLACES, .validate = validate_uri,
      .doc = "The hypervisor, if not the provider's; or `qga:///PATH`, a guest agent's socket." },
    { "timeout", &tf_string, TF_OPTIONAL, .default_text = DEFAULT_TIMEOUT,
      .validate = validate_time,
      .doc = "How long to wait, connecting included: seconds, or like `90s` or `2m30s`. `0` is no "
             "limit." },
    { "network_device", TF_BLOCK_LIST(network_device_attributes), TF_OPTIONAL | TF_REPLACES,
      .doc = "The n-th block is a condition on NIC n. A block that sets no rule list waits for an "
             "IPv4 address that is not link-local. With no block, any NIC may have that address. "
             "`wait_for_ipv4 = []` passes over a NIC; if every block does so, the VM is not looked "
             "up and `address` is null." },
    READY_ATTRIBUTES(TF_REPLACES, "false"),
    { "await_start", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .doc = "Wait for a VM that is missing or off until something starts it." },
    { "new_boot", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .doc = "A guest that answers when the wait begins counts only after it has gone down and "
             "come back." },
    { "id", &tf_string, TF_COMPUTED | TF_KEEPS_STATE,
      .doc = "The hypervisor's lasting identifier for the VM." },
    RESULT_ATTRIBUTES,
    { 0 },
};

/* Once a pattern has chosen a VM, a refresh looks at that VM by its id. The pattern may since have
 * come to match more VMs, and in a single look it would not match a VM that is off. */
static const char *vm_to_look_for(const TfValue *arguments)
{
    const char *vm = tf_get_string(arguments, "vm");
    const char *id = tf_get_string(arguments, "id");

    return vm && id && text_is_pattern(vm) ? id : vm;
}

static bool add_target(TfCall *call, const TfValue *arguments, GuestipRequest *request,
                       GError **error)
{
    g_autoptr(GuestipError) problem = NULL;

    if (guestip_request_add_vm(request, tf_get_nonempty(arguments, "uri"),
                               vm_to_look_for(arguments), &problem))
        return true;
    propagate_guestip_error(problem, error);
    return tf_set_error_path(call, "vm");
}

static bool add_conditions(const TfValue *arguments, VmWait *wait, GError **error)
{
    for (size_t i = 0; i < tf_count(arguments, "network_device"); i++) {
        const TfValue *block = tf_item(arguments, "network_device", i);
        const char *selector = tf_get_string(block, "nic");
        g_autofree char *index = g_strdup_printf("%zu", i);

        if (!vm_wait_add_nic(wait, block, selector ? selector : index, true, error))
            return false;
    }
    return true;
}

static VmWait *prepare(TfCall *call, GuestipMode mode, GError **error)
{
    g_autoptr(VmWait) wait = vm_wait_new(mode);
    GuestipRequest *request = vm_wait_get_request(wait);

    if (!add_target(call, call->state, request, error) ||
        !add_conditions(call->state, wait, error) || !ready_apply(call->state, wait, error))
        return NULL;
    return g_steal_pointer(&wait);
}

static bool waits_for_nothing(const TfValue *arguments, const VmWait *wait)
{
    return tf_count(arguments, "network_device") > 0 && !vm_wait_has_conditions(wait);
}

static void set_wait_options(const TfValue *arguments, GuestipRequest *request)
{
    guestip_request_set_timeout(request, milliseconds_in(tf_get_string(arguments, "timeout")));
    guestip_request_set_await_start(request, tf_get_bool(arguments, "await_start"));
    guestip_request_set_new_boot(request, tf_get_bool(arguments, "new_boot"));
}

static bool run(TfCall *call, VmWait *wait, GError **error)
{
    const WaitProvider *provider = call->provider;

    if (provider->unknown_argument)
        return tf_error(call, NULL, "The provider's configuration is not known yet",
                        "Its %s is known only during the apply. Use the guestip_wait resource, or "
                        "give this data source a depends_on.",
                        provider->unknown_argument);
    return vm_wait_run(wait, provider->client, call->cancellable, error) ||
           tf_set_error_path(call, "vm");
}

/* Waits, and stores the outcome without reporting it. Returns NULL if the wait could not be run. */
static VmWait *wait_and_store(TfCall *call, GError **error)
{
    g_autoptr(VmWait) wait = prepare(call, GUESTIP_MODE_WAIT, error);

    if (!wait)
        return NULL;
    set_wait_options(call->state, vm_wait_get_request(wait));
    if (!waits_for_nothing(call->state, wait)) {
        if (!run(call, wait, error))
            return NULL;
        tf_set_string(call->state, "id", guestip_result_get_id(vm_wait_get_result(wait)));
    }
    vm_wait_store(wait, call->state);
    return g_steal_pointer(&wait);
}

static bool read_data_source(TfCall *call, GError **error)
{
    g_autoptr(VmWait) wait = wait_and_store(call, error);

    return wait && vm_wait_report(wait, call, NULL, false);
}

/* With replace_triggered_by, this resource is also created anew when the configuration stops its
 * VM. A VM that is off from the start is therefore only a warning. */
static bool create(TfCall *call, GError **error)
{
    g_autoptr(VmWait) wait = wait_and_store(call, error);

    if (!wait)
        return false;
    if (tf_get_bool(call->state, "await_start") || !vm_wait_found_vm_off(wait))
        return vm_wait_report(wait, call, NULL, false);

    tf_warning(call, NULL, "The VM is off",
               "%s has no address, so `address` is null. The first apply that finds it running "
               "will wait for one. To wait until something starts it, set `await_start = true`.",
               guestip_result_get_name(vm_wait_get_result(wait)));
    return true;
}

/* This is only a warning, because a hypervisor that is out of reach must not prevent a plan or a
 * destroy. */
static void warn_unchecked(TfCall *call, const GuestipResult *result)
{
    g_autofree char *advice = tf_advice_message(result, call->resource);

    tf_warning(call, NULL, "The stored address could not be checked", "%s", advice);
}

/* Tells whether the VM was off when the resource was created, and runs now. The wait that was left
 * out is then due. A refresh cannot replace it, since it does not check arguments such as `ssh`. */
static bool wait_is_due(const TfValue *prior, const GuestipResult *result)
{
    return tf_count(prior, "addresses") == 0 &&
           g_strcmp0(guestip_result_get_state(result), "running") == 0;
}

/* Refreshes or imports the resource. If the stored address is gone, it removes the resource from
 * the state, which makes the next apply wait again. */
static bool look_once(TfCall *call, GError **error)
{
    const WaitProvider *provider = call->provider;
    const bool importing = tf_is_null(call->prior, "addresses");
    g_autoptr(VmWait) wait = prepare(call, GUESTIP_MODE_GET, error);

    if (!wait)
        return false;
    if (!importing && (provider->unknown_argument || waits_for_nothing(call->state, wait)))
        return true;
    if (!run(call, wait, error))
        return false;

    const GuestipResult *result = vm_wait_get_result(wait);
    const char *id = guestip_result_get_id(result);
    if (importing) {
        tf_set_string(call->state, "id", id);
        vm_wait_store(wait, call->state);
        return vm_wait_report(wait, call, NULL, false);
    }

    const bool is_another_vm = id && g_strcmp0(id, tf_get_string(call->prior, "id")) != 0;
    if (is_another_vm || wait_is_due(call->prior, result) ||
        vm_wait_refresh(wait, call->state) == VM_REFRESH_LOST) {
        tf_gone(call);
        return true;
    }
    if (guestip_result_is_unchecked(result))
        warn_unchecked(call, result);
    warn_of_shared_address(call, NULL, result);
    return true;
}

static bool import(TfCall *call, GError **error)
{
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);
    g_autoptr(GuestipError) problem = NULL;

    if (!guestip_request_add_target(request, call->import_id, &problem))
        return propagate_guestip_error(problem, error);
    tf_set_string(call->state, "uri", guestip_request_get_target_uri(request, 0));
    tf_set_string(call->state, "vm", guestip_request_get_target_vm(request, 0));
    return true;
}

/* Refuses an argument such as `ssh` if no address is waited for, since it would silently be
 * ignored. */
static bool refuse_idle_options(TfCall *call, GError **error)
{
    const char *demand = ready_first_demand(call->config);
    g_autoptr(VmWait) wait = vm_wait_new(GUESTIP_MODE_GET);

    if (!add_conditions(call->config, wait, error))
        return tf_set_error_path(call, "network_device");
    if (demand && waits_for_nothing(call->config, wait))
        return tf_error(call, demand, "Nothing is waited for",
                        "%s needs an address, but every rule list is [].", demand);
    return true;
}

static bool refuse_endless_settling(TfCall *call)
{
    const char *timeout = tf_get_string(call->config, "timeout") ?: DEFAULT_TIMEOUT;

    return tf_is_unknown(call->config, "timeout") ||
           ready_validate_settle(call, call->config, milliseconds_in(timeout));
}

/* The library accepts a URI with no VM only if it is an agent's socket. */
static bool uri_needs_no_vm(const char *uri)
{
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);
    return guestip_request_add_vm(request, uri, NULL, NULL);
}

static bool validate(TfCall *call, GError **error)
{
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);

    for (size_t i = 0; i < tf_count(call->config, "network_device"); i++) {
        if (!validate_rules(call, tf_item(call->config, "network_device", i)))
            return false;
    }
    if (tf_is_known(call->config, "network_device") && !refuse_idle_options(call, error))
        return false;
    if (!refuse_endless_settling(call))
        return false;
    if (!tf_is_known(call->config, "uri") || !tf_is_known(call->config, "vm"))
        return true;

    const char *uri = tf_get_nonempty(call->config, "uri");
    if (tf_is_empty(call->config, "vm") && !(uri && uri_needs_no_vm(uri)))
        return tf_error(call, "vm", "Missing required argument",
                        "Set vm to the VM's id, UUID or name.");
    return add_target(call, call->config, request, error);
}

const TfResource wait_resource = {
    .name = "guestip_wait",
    .doc = "Waits until a VM has the addresses that are asked for, and keeps them in the state. It "
           "never changes the VM: to replace this resource is to wait again.\n\n"
           "Give it `lifecycle { replace_triggered_by = [THE_VM] }`. Without that, an apply that "
           "replaces the VM under the same name or id leaves the old VM's address here until the "
           "next apply.\n"
           "\n"
           "A change to what is waited for replaces the resource. `timeout`, `settle`, "
           "`await_start` and `new_boot` are only stored for the next wait. A time-out or Ctrl-C "
           "stores nothing, so the next apply waits again. A VM that is off from the start gives a "
           "warning and a null `address`, and the first apply that finds it running waits again.\n"
           "\n"
           "A refresh looks once and never waits. It does not repeat `port`, `ssh`, `cloud_init` "
           "or `settle`. If `vm` is a pattern, it looks at the VM that the pattern chose.\n"
           "\n"
           "| the refresh finds | outcome |\n"
           "|---|---|\n"
           "| every stored address | no change, even if there is now a better one |\n"
           "| an IPv4 address, after a wait that took a second best | it is stored |\n"
           "| the VM off, or its agent silent | no change; a lease does not overrule what the "
           "agent said |\n"
           "| the hypervisor out of reach, or refusing | no change, and a warning |\n"
           "| other addresses that meet the rules | they are stored |\n"
           "| no address that meets the rules | the next apply waits again |\n"
           "| no such VM, or another VM under that name | the next apply waits again |",
    .attributes = attributes,
    .validate = validate,
    .create = create,
    .read = look_once,
    .import = import,
    .import_doc = "`VM`, `URI#VM` or `qga:///PATH`, spelt as in the configuration. The VM must "
                  "have an IPv4 address. A configuration with conditions then waits again.",
};

const TfResource wait_data_source = {
    .name = "guestip_wait",
    .doc = "Waits until a VM has the addresses that are asked for, each time that it is read. A VM "
           "that is off is an error, unless `await_start` is set.",
    .attributes = attributes + 1,
    .validate = validate,
    .read = read_data_source,
};
