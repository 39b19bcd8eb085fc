/* The back end for Proxmox VE, which follows VMs and containers through the API of any one node. */
#include "hypervisors/backend.h"

#include "hypervisors/proxmox/agent-port.h"
#include "hypervisors/proxmox/declared.h"
#include "hypervisors/proxmox/find.h"
#include "hypervisors/proxmox/look-container.h"
#include "hypervisors/proxmox/look-machine.h"
#include "hypervisors/proxmox/server-choice.h"
#include "hypervisors/proxmox/transport.h"

static Connection *open_connection(const Endpoint *endpoint, GError **error)
{
    ProxmoxApi *api = proxmox_choose_api(endpoint, error);
    if (!api)
        return NULL;

    Connection *connection = g_new0(Connection, 1);
    connection->loop = endpoint->loop;
    connection->api = api;
    connection->finder = proxmox_finder_new(api, endpoint->loop);
    connection->declared = proxmox_declared_asker_new(endpoint);
    connection->nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return connection;
}

/* Proxmox writes tags with semicolons between them, and older releases kept commas and spaces. */
static char **split_tags(const char *text)
{
    g_autofree char *copy = g_utf8_make_valid(text, -1);
    g_autoptr(GStrvBuilder) tags = g_strv_builder_new();

    for (char *rest = copy; rest;) {
        const char *tag = strsep(&rest, ";, ");
        if (*tag)
            g_strv_builder_add(tags, tag);
    }
    return g_strv_builder_end(tags);
}

static Labels labels_of(const ProxmoxGuest *guest)
{
    return (Labels){
        .tags = guest->tags ? split_tags(guest->tags) : NULL,
        .pool = guest->pool ? g_utf8_make_valid(guest->pool, -1) : NULL,
        .node = g_utf8_make_valid(guest->node, -1),
    };
}

static void on_searched(const ProxmoxSearchResult *result, void *task)
{
    if (result->error) {
        task_give_error(task, g_error_copy(result->error));
        return;
    }

    FindResult *found = find_result_new();
    found->by_pattern = result->by_pattern;
    found->note = g_strdup(result->note);
    for (unsigned i = 0; i < result->guests->len; i++) {
        const ProxmoxGuest *guest = result->guests->pdata[i];
        FoundVm *vm = find_result_add_vm(found, guest->id, guest->name ? guest->name : guest->id,
                                         guest->stopped && guest->is_live);
        vm->labels = labels_of(guest);
    }
    task_give_find_result(task, found);
}

static void find(Connection *connection, const char *text, GTask *task)
{
    proxmox_finder_search(connection->finder, text, on_searched, task);
}

static const char *pacing_group(const Vm *vm)
{
    return vm->node->name;
}

static void look_into_container(Vm *vm, Topic topic, GTask *task)
{
    if (topic == TOPIC_AGENT)
        proxmox_container_look(vm, task);
    else if (topic == TOPIC_KEY_RENEWAL || topic == TOPIC_HOST_KEYS)
        task_fail(task, REASON_UNSUPPORTED, "Proxmox's API cannot read files in a container.");
    else
        task_fail(task, REASON_UNSUPPORTED,
                  "Proxmox's API cannot read %s in a container. Wait for a port instead.",
                  topic == TOPIC_ROUTES ? "routes" : "cloud-init's state");
}

static void look_into_vm(Vm *vm, Topic topic, GTask *task)
{
    if (vm->cache.agent_enabled)
        proxmox_agent_look(vm, topic, task);
    else
        task_fail(task, topic == TOPIC_AGENT ? REASON_NO_SOURCE : REASON_UNSUPPORTED,
                  "The QEMU guest agent is off in the VM's options. Switch it on (qm set %s "
                  "--agent 1), then stop and start the VM: a reboot from inside is not enough.",
                  vm->guest->id);
}

static void look(Vm *vm, Topic topic, GTask *task)
{
    if (topic == TOPIC_MACHINE) {
        proxmox_machine_look(vm, task);
        return;
    }

    if (topic == TOPIC_NEIGHBOUR) {
        proxmox_declared_look(vm, task);
        return;
    }

    vm->cache.config_used = true;
    if (vm->guest->is_container)
        look_into_container(vm, topic, task);
    else
        look_into_vm(vm, topic, task);
}

static Vm *attach(Connection *connection, const FoundVm *found, const VmListener *listener)
{
    return proxmox_vm_attach(connection, found, listener, &proxmox_transport);
}

static void detach(Vm *vm)
{
    proxmox_declared_forget(vm);
    proxmox_vm_detach(vm);
}

/* Proxmox has no call to log out, so a ticket is left to expire. */
static void close_connection(Connection *connection, GTask *task)
{
    proxmox_api_free(connection->api);
    proxmox_finder_free(connection->finder);
    proxmox_declared_asker_free(connection->declared);
    g_hash_table_unref(connection->nodes);
    g_free(connection);
    task_give_true(task);
}

const Backend proxmox_backend = {
    .poll_interval = {
        [TOPIC_MACHINE] = { 500, 5000 },
        /* A Linux agent wakes every 100 ms, so a pause of 200 ms would just miss it each time. */
        [TOPIC_AGENT] = { 160, 500 },
        [TOPIC_NEIGHBOUR] = { 2000, 5000 },
        /* Reading a file holds a worker for half a second. */
        [TOPIC_BOOT_ID] = { 5000, 10000 },
        [TOPIC_ROUTES] = { 500, 3000 },
        [TOPIC_CLOUD_INIT] = { 500, 3000 },
        [TOPIC_KEY_RENEWAL] = { 1000, 3000 },
        [TOPIC_HOST_KEYS] = { 1000, 3000 },
    },
    /* No event announces an address, so the quickest pace lasts for as long as a boot may. */
    .agent_fast_poll_ms = 120000,
    /* A name that is not found costs a request, and a worker, on every node. */
    .find_pause_ms = 1000,
    .max_agent_calls = PROXMOX_WORKERS_USED,
    .has_tags = true,
    .normalize_uri = proxmox_choose_url,
    .open = open_connection,
    .find = find,
    .attach = attach,
    .pacing_group = pacing_group,
    .look = look,
    .ask = proxmox_declared_ask,
    .detach = detach,
    .close = close_connection,
};
