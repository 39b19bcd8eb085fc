/* Adds the common conditions to a wait. */
#include "terraform/wait/conditions.h"

#include "terraform/wait/rule-lists.h"

bool conditions_add_family(VmWait *wait, const char *selector, GuestipFamily family, GError **error)
{
    GuestipRequest *request = vm_wait_get_request(wait);
    g_autoptr(GuestipError) problem = NULL;

    return (guestip_request_add_condition(request, selector, &problem) &&
            guestip_request_add_rule(request, family, "!link", &problem)) ||
           propagate_guestip_error(problem, error);
}

bool conditions_add_nic(VmWait *wait, const TfValue *block, int64_t index, bool by_default,
                        GError **error)
{
    g_autofree char *selector = g_strdup_printf("%" G_GINT64_FORMAT, index);

    return vm_wait_add_nic(wait, block, selector, by_default, error);
}

bool conditions_have_rules(const TfValue *blocks)
{
    for (size_t i = 0; i < tf_count(blocks, NULL); i++) {
        for (size_t list = 0; list < N_RULE_LISTS; list++) {
            if (tf_count(tf_item(blocks, NULL, i), rule_lists[list].argument) > 0)
                return true;
        }
    }
    return false;
}
