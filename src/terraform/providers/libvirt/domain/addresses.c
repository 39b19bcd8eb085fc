/* The addresses of a libvirt_domain: waiting for them, and keeping them current. */
#include "terraform/providers/libvirt/domain/addresses.h"

#include "terraform/providers/libvirt/address-text.h"
#include "terraform/providers/libvirt/domain/schema.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/state-merge.h"
#include "terraform/wait/ready.h"
#include "terraform/wait/refresh.h"
#include "terraform/wait/rule-lists.h"
#include "terraform/wait/shared-address.h"
#include "terraform/wait/vm-wait.h"

enum {
    NEW_NIC_LIMIT_MS = 30000
};

bool nic_is_awaited(const TfValue *nic)
{
    for (size_t i = 0; i < N_RULE_LISTS; i++) {
        if (tf_count(nic, rule_lists[i].argument) > 0 || tf_is_unknown(nic, rule_lists[i].argument))
            return true;
    }
    return !block_has_rule_lists(nic) &&
           (tf_get_bool(nic, "wait_for_lease") || tf_is_unknown(nic, "wait_for_lease"));
}

static bool has_awaited_nic(const TfValue *domain)
{
    for (size_t i = 0; i < tf_count(domain, NICS); i++) {
        if (nic_is_awaited(tf_item(domain, NICS, i)))
            return true;
    }
    return tf_is_unknown(domain, NICS);
}

bool domain_is_awaited(const TfValue *domain)
{
    return has_awaited_nic(domain) || !tf_is_known(domain, "ready") ||
           ready_first_demand(tf_get(domain, "ready"));
}

bool nic_may_be_reported(const TfValue *domain, const TfValue *nic)
{
    return nic_is_awaited(nic) || (domain_is_awaited(domain) && !has_awaited_nic(domain));
}

/* A refresh does not listen on the wire. Its single look is over before a frame can come, and a
 * packet socket is slow to open and to close. */
static bool leave_out_wire(GuestipRequest *request, GuestipError **problem)
{
    return guestip_request_add_sources(request, "agent,lease,neighbour", problem);
}

static VmWait *run(TfCall *call, GuestipMode mode, const TfValue *ready, uint64_t limit_ms,
                   GError **error)
{
    g_autoptr(VmWait) wait = vm_wait_new(mode);
    g_autoptr(GuestipError) problem = NULL;
    GuestipRequest *request = vm_wait_get_request(wait);

    guestip_request_set_second_best(request, true);
    if (mode == GUESTIP_MODE_WAIT)
        guestip_request_set_timeout(request, limit_ms);
    if (!guestip_request_add_vm(request, NULL, tf_get_string(call->state, "id"), &problem) ||
        (mode == GUESTIP_MODE_GET && !leave_out_wire(request, &problem))) {
        propagate_guestip_error(problem, error);
        return NULL;
    }
    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        const TfValue *nic = tf_item(call->state, NICS, i);

        if (!vm_wait_add_nic(wait, nic, tf_get_string(nic, "mac"),
                             tf_get_bool(nic, "wait_for_lease"), error))
            return NULL;
    }
    if (!ready_apply(ready, wait, error) ||
        !vm_wait_run(wait, provider_host_client(call), call->cancellable, error))
        return NULL;
    return g_steal_pointer(&wait);
}

static int compare_ranks(const void *a, const void *b)
{
    return guestip_address_get_rank(*(const GuestipAddress *const *)a) -
           guestip_address_get_rank(*(const GuestipAddress *const *)b);
}

static void add_once(GPtrArray *texts, const GuestipAddress *address)
{
    const char *text = guestip_address_get_text(address);

    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, (char *)text);
}

/* Returns the NIC's addresses, best first, as a list that ends with NULL. An address that met the
 * NIC's condition is included even if it is link-local, or is on a bridge that the guest has built
 * over the NIC. */
static GPtrArray *addresses_of(const GuestipResult *result, const char *mac, size_t condition)
{
    g_autoptr(GPtrArray) usable = g_ptr_array_new();
    GPtrArray *texts = g_ptr_array_new();

    for (size_t i = 0; i < guestip_result_get_n_interfaces(result); i++) {
        const GuestipInterface *interface = guestip_result_get_interface(result, i);
        if (!same_mac(guestip_interface_get_mac(interface), mac))
            continue;

        for (size_t j = 0; j < guestip_interface_get_n_addresses(interface); j++) {
            const GuestipAddress *address = guestip_interface_get_address(interface, j);
            if (guestip_address_get_rank(address) >= 0 && !guestip_address_is_link_local(address))
                g_ptr_array_add(usable, (void *)address);
        }
    }
    g_ptr_array_sort(usable, compare_ranks);
    for (guint i = 0; i < usable->len; i++)
        g_ptr_array_add(texts, (char *)guestip_address_get_text(usable->pdata[i]));

    for (size_t i = 0; i < guestip_result_get_n_matches(result); i++) {
        if (guestip_result_get_match_condition(result, i) == condition)
            add_once(texts, guestip_result_get_match(result, i));
    }
    g_ptr_array_add(texts, NULL);
    return texts;
}

/* Updates each NIC's `addresses`, unless they are configured. With `only_blanks`, it fills in only
 * empty lists. Returns whether any NIC got new addresses. */
static bool store_addresses(TfCall *call, const GuestipResult *result, bool only_blanks)
{
    bool changed = false;
    size_t n_conditions = 0;

    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        TfValue *nic = tf_edit_item(call->state, NICS, i);
        const size_t condition = nic_is_awaited(nic) ? n_conditions++ : SIZE_MAX;
        g_autoptr(GPtrArray) texts = addresses_of(result, tf_get_string(nic, "mac"), condition);
        const char *const *found = (const char *const *)texts->pdata;

        if (tf_get_bool(nic, "addresses_configured"))
            continue;
        if (only_blanks ? tf_count(nic, "addresses") == 0
                        : *found && !refresh_keeps_nic_addresses(nic, found)) {
            tf_set_strv(nic, "addresses", found);
            changed = changed || *found;
        }
    }
    return changed;
}

static const char *reason_to_wait(const TfValue *nic)
{
    for (size_t i = 0; i < N_RULE_LISTS; i++) {
        if (tf_count(nic, rule_lists[i].argument) > 0)
            return rule_lists[i].argument;
    }
    return "wait_for_lease";
}

/* Returns the attribute that asks for the wait, for Terraform to show with an error. If several
 * NICs ask for one, it returns NULL, and the error's text names the NIC. */
static const char *path_of_wait(TfCall *call)
{
    const char *path = NULL;

    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        const TfValue *nic = tf_item(call->state, NICS, i);

        if (!nic_is_awaited(nic))
            continue;
        if (path)
            return NULL;
        path = tf_path_in(call, nic, reason_to_wait(nic));
    }
    return path ?: tf_path(call, "ready.%s", ready_first_demand(tf_get(call->state, "ready")));
}

bool domain_wait(TfCall *call, GError **error)
{
    g_autoptr(VmWait) wait = run(call, GUESTIP_MODE_WAIT, tf_get(call->state, "ready"),
                                 domain_wait_limit(call->state), error);
    if (!wait)
        return false;

    vm_wait_store(wait, call->state);
    store_addresses(call, vm_wait_get_result(wait), true);
    return vm_wait_report(wait, call, path_of_wait(call), false);
}

bool domain_has_addresses_soon(TfCall *call)
{
    const uint64_t limit = MIN(domain_wait_limit(call->state) ?: G_MAXUINT64, NEW_NIC_LIMIT_MS);
    g_autoptr(VmWait) wait = run(call, GUESTIP_MODE_WAIT, NULL, limit, NULL);

    return wait && guestip_result_get_status(vm_wait_get_result(wait)) == GUESTIP_STATUS_READY;
}

bool domain_look(TfCall *call, GError **error)
{
    g_autoptr(VmWait) wait = run(call, GUESTIP_MODE_GET, tf_get(call->state, "ready"), 0, error);
    if (!wait)
        return false;

    warn_of_shared_address(call, NULL, vm_wait_get_result(wait));

    g_autoptr(TfValue) seen = tf_value_copy(call->state);
    vm_wait_store(wait, seen);

    /* While the agent is silent, an old lease must not overrule what the agent said earlier. That
     * holds even for NICs that wait for nothing, so `interfaces` is stored to remember that the
     * addresses came from the agent. */
    const bool from_agent = results_are_from_agent(seen);
    const bool fell_silent = !from_agent && results_are_from_agent(call->state);
    const bool silent =
        domain_is_awaited(call->state) && vm_wait_refresh(wait, call->state) == VM_REFRESH_SILENT;
    if (store_addresses(call, vm_wait_get_result(wait), silent || fell_silent) && from_agent)
        copy_at(call->state, seen, "interfaces");
    return true;
}
