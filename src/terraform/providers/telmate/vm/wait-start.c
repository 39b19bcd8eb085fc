/* Setting up a wait for a VM that a resource has in hand. */
#include "terraform/providers/telmate/vm/wait-start.h"

#include "terraform/wait/rule-lists.h"

VmWait *guest_wait_new(const Guest *guest, GuestipMode mode, uint64_t milliseconds, GError **error)
{
    g_autoptr(VmWait) wait = vm_wait_new(mode);
    g_autoptr(GuestipError) problem = NULL;
    GuestipRequest *request = vm_wait_get_request(wait);

    if (!guestip_request_add_vm(request, CLUSTER_URI, number_text(guest->id).text, &problem)) {
        propagate_guestip_error(problem, error);
        return NULL;
    }
    guestip_request_set_second_best(request, true);
    if (mode == GUESTIP_MODE_WAIT)
        guestip_request_set_timeout(request, MAX(milliseconds, 1));
    return g_steal_pointer(&wait);
}

const GuestipResult *guest_wait_run(const Guest *guest, VmWait *wait, GError **error)
{
    return vm_wait_run(wait, guest->job->cluster->client, guest->job->cancellable, error);
}

bool wait_add_family(VmWait *wait, const char *selector, GuestipFamily family, GError **error)
{
    GuestipRequest *request = vm_wait_get_request(wait);
    g_autoptr(GuestipError) problem = NULL;

    return (guestip_request_add_condition(request, selector, &problem) &&
            guestip_request_add_rule(request, family, "!link", &problem)) ||
           propagate_guestip_error(problem, error);
}

bool blocks_have_rules(const TfValue *blocks)
{
    for (size_t i = 0; i < tf_count(blocks, NULL); i++) {
        for (size_t list = 0; list < N_RULE_LISTS; list++) {
            if (tf_count(tf_item(blocks, NULL, i), rule_lists[list].argument) > 0)
                return true;
        }
    }
    return false;
}

bool validate_blocks_rules(TfCall *call, const char *name)
{
    for (size_t i = 0; i < tf_count(call->config, name); i++)
        validate_rules(call, tf_item(call->config, name, i));
    return !tf_failed(call);
}

void warn_of_idle_rules(TfCall *call, const char *name, const char *why)
{
    if (blocks_have_rules(tf_get(call->state, name)))
        tf_warning(call, name, "No address was waited for", "The rules were not checked: %s.", why);
}
