/* Sends the requests about one guest. They go one at a time, at most five a second, to whichever
 * node holds the guest. */
#include "hypervisors/proxmox/vm.h"

#include "hypervisors/proxmox/find.h"

#include <string.h>

typedef struct {
    const char *method;
    char *call;
    GStrv parameters;
    bool harmless;
    ProxmoxReply *reply; /* kept while the guest is searched for */
    ProxmoxVmReplyFunc done;
    void *data;
} Request;

int64_t proxmox_vm_now(const Vm *vm)
{
    return loop_now(vm->connection->loop);
}

bool proxmox_vm_node_is_busy(const Vm *vm)
{
    return vm->node->n_vms > PROXMOX_WORKERS_USED;
}

static void move_to(Vm *vm, ProxmoxGuest *guest)
{
    ProxmoxNode *node = g_hash_table_lookup(vm->connection->nodes, guest->node);
    if (!node) {
        node = g_new0(ProxmoxNode, 1);
        node->name = g_strdup(guest->node);
        g_hash_table_insert(vm->connection->nodes, node->name, node);
    }

    if (vm->node)
        vm->node->n_vms--;
    vm->node = node;
    vm->node->n_vms++;
    g_clear_pointer(&vm->guest, proxmox_guest_unref);
    vm->guest = proxmox_guest_ref(guest);
}

static void vm_free(Vm *vm)
{
    vm->node->n_vms--;
    proxmox_guest_unref(vm->guest);
    g_clear_pointer(&vm->cache.nics, observation_unref);
    g_free(vm->cache.lock);
    g_free(vm->cache.run_state);
    g_free(vm->cache.state_lock);
    g_free(vm);
}

static void await_turn(Vm *vm)
{
    timer_start(&vm->turn, vm->turns[0] - proxmox_vm_now(vm));
}

/* A turn is counted from the end of a request, so the rate holds even if requests wait in the
 * client's queue before they are sent. */
static void use_up_turn(Vm *vm)
{
    memmove(vm->turns, vm->turns + 1, sizeof vm->turns - sizeof vm->turns[0]);
    vm->turns[PROXMOX_REQUESTS_PER_SECOND - 1] = proxmox_vm_now(vm) + SECONDS(1);
}

static void finish_first(Vm *vm, ProxmoxReply *reply)
{
    Request *request = g_queue_peek_head(&vm->requests);

    request->done(vm, reply, request->data);
    g_queue_pop_head(&vm->requests);
    proxmox_reply_free(reply);
    g_free(request->call);
    g_strfreev(request->parameters);
    g_free(request);
}

static void end_detached(Vm *vm)
{
    while (!g_queue_is_empty(&vm->requests))
        finish_first(vm, proxmox_reply_new_cancelled());
    vm_free(vm);
}

static void finish(Vm *vm, ProxmoxReply *reply)
{
    finish_first(vm, reply);
    if (!g_queue_is_empty(&vm->requests))
        await_turn(vm);
}

static ProxmoxGuest *find_self(const Vm *vm, const GPtrArray *guests)
{
    ProxmoxGuest *guest = guests->len == 1 ? guests->pdata[0] : NULL;
    const bool same = guest && g_str_equal(guest->id, vm->guest->id) &&
                      guest->is_container == vm->guest->is_container;
    return same ? guest : NULL;
}

static void on_searched(const ProxmoxSearchResult *result, void *data)
{
    Vm *vm = data;
    Request *request = g_queue_peek_head(&vm->requests);
    g_autoptr(ProxmoxReply) reply = g_steal_pointer(&request->reply);

    if (!vm->listener) {
        end_detached(vm);
        return;
    }

    ProxmoxGuest *guest = result->error ? vm->guest : find_self(vm, result->guests);
    if (guest && !g_str_equal(guest->node, vm->guest->node)) {
        move_to(vm, guest);
        vm->cache.process = (ProxmoxProcess){ 0 }; /* a migration is no reboot */
        await_turn(vm);
        return;
    }
    if (!guest) {
        g_clear_error(&reply->error);
        g_set_error(&reply->error, REASON_ERROR, REASON_NO_SUCH_VM,
                    "Proxmox no longer lists VM %s. %s", vm->guest->id, result->note);
    }
    finish(vm, g_steal_pointer(&reply));
}

/* Tells whether an error may mean that the guest has migrated or been deleted. Both give the text
 * "Configuration file ... does not exist", which a proxy may drop. A deleted guest also takes its
 * privileges with it, which gives a 403, and the guests of a dead node may be started on
 * another. */
static bool may_have_left(const Request *request, const ProxmoxReply *reply)
{
    const bool asks_inside =
        g_str_has_prefix(request->call, "agent/") || g_str_equal(request->call, "interfaces");

    if (g_str_equal(request->call, "monitor"))
        return false;
    return reply->status == 403 || g_str_has_prefix(reply->text, "Configuration file ") ||
           (reply->status >= 500 && !asks_inside);
}

static void on_reply(ProxmoxReply *reply, void *data)
{
    Vm *vm = data;
    Request *request = g_queue_peek_head(&vm->requests);

    if (!vm->listener) {
        proxmox_reply_free(reply);
        end_detached(vm);
        return;
    }

    use_up_turn(vm);
    if (may_have_left(request, reply)) {
        request->reply = reply;
        proxmox_finder_locate(vm->connection->finder, vm->guest->id, on_searched, vm);
    } else {
        finish(vm, reply);
    }
}

static void send_first(void *data)
{
    Vm *vm = data;
    const Request *first = g_queue_peek_head(&vm->requests);
    g_autofree char *path = proxmox_guest_path(vm->guest, first->call);

    const ProxmoxRequest request = {
        .method = first->method,
        .path = path,
        .parameters = (const char *const *)first->parameters,
        .harmless = first->harmless,
    };
    proxmox_api_send(vm->connection->api, &request, on_reply, vm);
}

void proxmox_vm_request(Vm *vm, const ProxmoxRequest *request, ProxmoxVmReplyFunc done, void *data)
{
    Request *copy = g_new0(Request, 1);
    copy->method = g_intern_string(request->method);
    copy->call = g_strdup(request->path);
    copy->parameters = g_strdupv((GStrv)request->parameters);
    copy->harmless = request->harmless;
    copy->done = done;
    copy->data = data;

    g_queue_push_tail(&vm->requests, copy);
    if (vm->requests.length == 1)
        await_turn(vm);
}

Vm *proxmox_vm_attach(Connection *connection, const FoundVm *found, const VmListener *listener,
                      const AgentTransport *transport)
{
    Vm *vm = g_new0(Vm, 1);
    vm->connection = connection;
    vm->listener = listener;
    vm->agent = agent_new(transport, vm);
    timer_init(&vm->turn, connection->loop, send_first, vm);
    move_to(vm, proxmox_finder_recall(connection->finder, found->id));
    vm->cache.process = vm->guest->process;
    return vm;
}

/* If a request is under way, the connection is closing and will soon fail it, which frees the
 * Vm. */
void proxmox_vm_detach(Vm *vm)
{
    const bool request_is_out = !g_queue_is_empty(&vm->requests) && !timer_is_running(&vm->turn);

    vm->listener = NULL;
    g_clear_pointer(&vm->agent, agent_close);
    timer_stop(&vm->turn);
    if (!request_is_out)
        end_detached(vm);
}
