/* Caches the definitions of libvirt's networks. */
#include "hypervisors/libvirt/network-cache.h"

#include "hypervisors/libvirt/connect/errors.h"
#include "hypervisors/libvirt/connect/open.h"
#include "loop/loop.h"
#include "util/lock.h"

#define NETWORK_LIFE SECONDS(1)
/* That a bridge belongs to no network is remembered for longer, because finding that out takes a
 * call for each of the host's networks. */
#define ABSENCE_LIFE SECONDS(30)

typedef struct {
    NetworkDef *network; /* or NULL */
    int64_t expiry;
} Entry;

struct NetworkCache {
    GMutex lock;
    GHashTable *entries; /* "network NAME" or "bridge NAME" -> Entry */
};

static void entry_free(void *data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->network, libvirt_network_unref);
    g_free(entry);
}

NetworkCache *libvirt_network_cache_new(void)
{
    NetworkCache *cache = g_new0(NetworkCache, 1);
    g_mutex_init(&cache->lock);
    cache->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
    return cache;
}

void libvirt_network_cache_free(NetworkCache *cache)
{
    g_hash_table_unref(cache->entries);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static bool cache_lookup(NetworkCache *cache, const char *key, NetworkDef **network)
{
    HOLD_LOCK(&cache->lock);
    const Entry *entry = g_hash_table_lookup(cache->entries, key);

    if (!entry || entry->expiry < g_get_monotonic_time())
        return false;
    *network = entry->network ? libvirt_network_ref(entry->network) : NULL;
    return true;
}

static void cache_store(NetworkCache *cache, const char *key, NetworkDef *network)
{
    HOLD_LOCK(&cache->lock);
    Entry *entry = g_new(Entry, 1);

    entry->network = network ? libvirt_network_ref(network) : NULL;
    entry->expiry = g_get_monotonic_time() + (network ? NETWORK_LIFE : ABSENCE_LIFE);
    g_hash_table_insert(cache->entries, g_strdup(key), entry);
}

static bool owns_bridge(virNetwork *network, const char *bridge)
{
    g_autofree char *its_bridge = virNetworkGetBridgeName(network);
    return g_strcmp0(its_bridge, bridge) == 0;
}

/* A NIC that names virbr0 instead of its network still gets that network's leases. */
static virNetwork *find_by_bridge(virConnect *connection, const char *bridge)
{
    g_autofree virNetwork **all = NULL;
    const int count = virConnectListAllNetworks(connection, &all, VIR_CONNECT_LIST_NETWORKS_ACTIVE);
    virNetwork *owner = NULL;

    for (int i = 0; i < count; i++) {
        if (!owner && owns_bridge(all[i], bridge))
            owner = all[i];
        else
            virNetworkFree(all[i]);
    }
    return owner;
}

static NetworkDef *fetch(virConnect *connection, const DomainNic *nic, GError **error)
{
    g_autoptr(virNetwork) handle = nic->network ? virNetworkLookupByName(connection, nic->network)
                                                : find_by_bridge(connection, nic->bridge);
    if (!handle && !nic->network && virConnectIsAlive(connection) != 0)
        return NULL;

    g_autofree char *xml = handle ? virNetworkGetXMLDesc(handle, 0) : NULL;
    if (!xml) {
        libvirt_set_error_from_last_source_call(error, "describe the VM's network");
        return NULL;
    }
    return libvirt_network_parse(xml, error);
}

NetworkDef *libvirt_network_cache_get(NetworkCache *cache, virConnect *connection,
                                      const DomainNic *nic, GError **error)
{
    if (nic->attachment != ATTACHMENT_BRIDGE || (!nic->network && !nic->bridge))
        return NULL;

    g_autofree char *key = nic->network ? g_strconcat("network ", nic->network, NULL)
                                        : g_strconcat("bridge ", nic->bridge, NULL);
    NetworkDef *network = NULL;
    if (cache_lookup(cache, key, &network))
        return network;

    GError *failure = NULL;
    network = fetch(connection, nic, &failure);
    if (failure)
        g_propagate_error(error, failure);
    else
        cache_store(cache, key, network);
    return network;
}
