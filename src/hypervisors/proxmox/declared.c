/* Asking a guest for the addresses that its settings declare. */
#include "hypervisors/proxmox/declared.h"

#include "hypervisors/proxmox/server-choice.h"
#include "wire/datagram-asker.h"

#include <net/if.h>

struct ProxmoxDeclaredAsker {
    DatagramAsker *datagrams;
    GHashTable *asked; /* a set of Vm */
    bool server_is_loopback;
};

static bool has_nic(const Vm *vm, const Mac *mac)
{
    const Observation *machine = vm->cache.nics;

    for (guint i = 0; machine && i < machine->nics->len; i++) {
        if (mac_equal(&((const Nic *)machine->nics->pdata[i])->mac, mac))
            return true;
    }
    return false;
}

static void on_answer(const ReceivedAnswer *received, void *data)
{
    const ProxmoxDeclaredAsker *asker = data;
    GHashTableIter iterator;

    g_hash_table_iter_init(&iterator, asker->asked);
    for (Vm *vm; g_hash_table_iter_next(&iterator, (void **)&vm, NULL);) {
        if (has_nic(vm, &received->answer.mac))
            vm->listener->answered(vm->listener->data, &received->answer);
    }
}

static bool names_loopback(const char *url)
{
    g_autofree char *host = NULL;

    if (!url || !g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL))
        return false;
    return g_str_equal(host, "localhost") || g_str_equal(host, "::1") ||
           g_str_has_prefix(host, "127.");
}

ProxmoxDeclaredAsker *proxmox_declared_asker_new(const Endpoint *endpoint)
{
    g_autofree char *url = proxmox_choose_url(endpoint->uri, endpoint->settings);
    ProxmoxDeclaredAsker *asker = g_new(ProxmoxDeclaredAsker, 1);

    asker->datagrams = datagram_asker_new(endpoint->loop, on_answer, asker);
    asker->asked = g_hash_table_new(NULL, NULL);
    asker->server_is_loopback = names_loopback(url);
    return asker;
}

void proxmox_declared_asker_free(ProxmoxDeclaredAsker *asker)
{
    datagram_asker_free(asker->datagrams);
    g_hash_table_unref(asker->asked);
    g_free(asker);
}

static bool is_bridge(int device_index)
{
    char name[IF_NAMESIZE];
    g_autofree char *path = if_indextoname(device_index, name)
                                ? g_build_filename("/sys/class/net", name, "bridge", NULL)
                                : NULL;
    return path && g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Finds the device on which the address is on-link. A server on loopback is either this very node,
 * whose guests are on its bridges, or the end of a tunnel to another network that may use the same
 * addresses as ours. So in that case only a bridge counts. */
static bool find_route(const Vm *vm, const Address *address, DirectRoute *route)
{
    return netlink_find_direct_route(address, 0, route) &&
           (!vm->connection->declared->server_is_loopback || is_bridge(route->device_index));
}

static bool declares_an_on_link_address(const Vm *vm)
{
    const Observation *machine = vm->cache.nics;
    DirectRoute route;

    for (guint i = 0; machine && i < machine->nics->len; i++) {
        const Nic *nic = machine->nics->pdata[i];
        for (guint j = 0; j < nic->declared->len; j++) {
            if (find_route(vm, &g_array_index(nic->declared, Address, j), &route))
                return true;
        }
    }
    return false;
}

void proxmox_declared_look(Vm *vm, GTask *task)
{
    if (declares_an_on_link_address(vm))
        task_give_observation(task, observation_new());
    else
        task_fail(task, REASON_NO_SOURCE,
                  "Without its agent, a guest is found only at a static address that its settings "
                  "declare, on a network that this host is on.");
}

AskedBy proxmox_declared_ask(Vm *vm, const Question *question)
{
    ProxmoxDeclaredAsker *asker = vm->connection->declared;
    DirectRoute route;

    /* An address that the agent lists is not asked for, since a VLAN or a firewall may keep the
     * question from the guest. */
    if (!vm->listener->needs_candidates || !find_route(vm, &question->address, &route))
        return ASKED_NOT_AT_ALL;

    g_hash_table_add(asker->asked, vm);
    return datagram_asker_ask(asker->datagrams, question, &route);
}

void proxmox_declared_forget(Vm *vm)
{
    g_hash_table_remove(vm->connection->declared->asked, vm);
}
