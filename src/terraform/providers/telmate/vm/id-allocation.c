/* Chooses the id of a new VM. */
#include "terraform/providers/telmate/vm/id-allocation.h"

#include "terraform/providers/telmate/vm/server-vm.h"

enum {
    /* The server is asked about this many ids at most. */
    ID_ATTEMPTS = 1000
};

static int64_t first_candidate(ApiContext *context, GError **error)
{
    g_autoptr(json_object) next = NULL;

    if (!api_send(context, &(ProxmoxRequest){ .path = "/cluster/nextid" }, &next, error))
        return 0;

    const int64_t id = json_object_get_int64(next);

    if (id >= FIRST_VM_ID && id <= LAST_VM_ID)
        return id;
    api_fail(error, API_ERROR_FAILED, "Proxmox's next free id is no VM id.");
    return 0;
}

int64_t vm_id_allocate(ApiContext *context, GError **error)
{
    Cluster *cluster = context->cluster;
    const bool at_random = cluster->random_id_last != 0;
    const int64_t first = at_random ? cluster->random_id_first : first_candidate(context, error);
    const int64_t span = (at_random ? cluster->random_id_last : LAST_VM_ID) - first + 1;
    const int64_t offset = at_random ? g_random_int_range(0, (int32_t)span) : 0;
    unsigned asked = 0;

    if (!first)
        return 0;
    for (int64_t i = 0; i < span && asked < ID_ATTEMPTS; i++) {
        const int64_t id = first + (offset + i) % span;
        bool is_free;

        if (!cluster_reserve_id(cluster, id))
            continue;
        if (!server_vm_id_is_free(context, id, &is_free, error))
            return 0;
        if (is_free)
            return id;
        asked++;
    }
    api_fail(error, API_ERROR_FAILED, "Found no free VM id from %" G_GINT64_FORMAT " on.", first);
    return 0;
}
