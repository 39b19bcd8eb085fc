/* Remembers which VM was first seen with each address. */
#include "terraform/wait/shared-address.h"

static GMutex lock;
static GHashTable *first_results; /* of GuestipResult, by "JUMP-HOST ADDRESS" */

/* Returns the first result that had this address, which may be a copy of this one. It is never
 * freed. */
static const GuestipResult *first_result_with(const char *address, const GuestipResult *result)
{
    /* The NAT networks of two hosts may well use the same addresses. */
    g_autofree char *key =
        g_strdup_printf("%s %s", guestip_result_get_jump_host(result) ?: "", address);

    g_mutex_lock(&lock);
    if (!first_results)
        first_results = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(first_results, key))
        g_hash_table_insert(first_results, g_strdup(key), guestip_result_copy(result));
    const GuestipResult *first = g_hash_table_lookup(first_results, key);
    g_mutex_unlock(&lock);
    return first;
}

void warn_of_shared_address(TfCall *call, const char *path, const GuestipResult *result)
{
    bool warned = false;

    for (size_t i = 0; result && i < guestip_result_get_n_matches(result); i++) {
        const char *address = guestip_address_get_text(guestip_result_get_match(result, i));
        const GuestipResult *first = first_result_with(address, result);

        if (warned || g_strcmp0(guestip_result_get_id(first), guestip_result_get_id(result)) == 0)
            continue;
        tf_warning(call, path, "Two VMs have one address",
                   "%s is the address of both %s and %s. Clones that share a machine id or a "
                   "static address do this.",
                   address, guestip_result_get_name(first), guestip_result_get_name(result));
        warned = true;
    }
}
