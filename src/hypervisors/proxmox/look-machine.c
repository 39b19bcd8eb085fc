/* Reads a guest's power state and NICs, with as few requests as possible.
 *
 * Reading the state takes one of the node's workers. A guest that answers is running, so its state
 * is read seldom unless it has been silent. The config is read again only if another look has used
 * it, so a guest that waits for its turn on a busy node costs no requests. */
#include "hypervisors/proxmox/look-machine.h"

#include "hypervisors/proxmox/config.h"
#include "util/pattern.h"

static const int64_t shortest_recheck = SECONDS(2);

/* Even a guest that always answers is checked this often, because it can restart between two
 * looks. */
static const int64_t answering_recheck = SECONDS(5);

/* The interval grows by this for each guest, which keeps these checks below 20 a second on a
 * node. */
static const int64_t recheck_per_guest = MILLISECONDS(100);

static bool is_due(const Vm *vm, int64_t last_read, int64_t shortest)
{
    return proxmox_vm_now(vm) - last_read >= MAX(shortest, recheck_per_guest * vm->node->n_vms);
}

static void replace_text(char **place, const char *text)
{
    g_free(*place);
    *place = g_strdup(text);
}

static bool check_object(ProxmoxReply *reply, const char *what, GTask *task)
{
    if (reply->error)
        task_give_error(task, g_steal_pointer(&reply->error));
    else if (!json_object_is_type(reply->data, json_type_object))
        task_fail(task, REASON_BAD_REPLY, "The VM's %s is not a JSON object.", what);
    else
        return true;
    return false;
}

static void add_state_note(Observation *observation, const Vm *vm, const char *lock)
{
    const ProxmoxVmCache *cache = &vm->cache;
    const char *command = vm->guest->is_container ? "pct" : "qm";
    const char *id = vm->guest->id;

    if (cache->is_template)
        observation_add_note(observation, "It is a template, which cannot run: wait for a clone.");
    else if (cache->state == VM_STATE_OFF)
        observation_add_note(observation, "%s it on node %s: %s start %s",
                             lock ? "It is hibernated. Wake" : "Start", vm->node->name, command,
                             id);
    else if (cache->state == VM_STATE_PAUSED)
        observation_add_note(observation, "QEMU's state is \"%s\". If that lasts: qm resume %s",
                             cache->run_state, id);
}

static void give_machine(Vm *vm, GTask *task)
{
    const ProxmoxVmCache *cache = &vm->cache;
    const char *lock = cache->lock ? cache->lock : cache->state_lock;

    /* What holds the lock (a clone, a migration, a backup) may well start the guest next. */
    if (cache->state == VM_STATE_OFF && lock && !g_str_equal(lock, "suspended")) {
        task_give_error(task, g_error_new(PASSING_ERROR, REASON_NOT_RUNNING,
                                          "It is off while Proxmox has it locked (%s).", lock));
        return;
    }

    Observation *observation = observation_new();
    observation->state = cache->state;
    g_ptr_array_unref(observation->nics);
    observation->nics = g_ptr_array_ref(cache->nics->nics);
    add_state_note(observation, vm, lock);
    task_give_observation(task, observation);
}

/* A guest that was selected by a name in the cluster's old list must still have that name.
 * Otherwise the wait would report the address of the wrong guest. */
static bool check_name(ProxmoxGuest *guest, json_object *config, GTask *task)
{
    const char *text = guest->unconfirmed_text;
    const char *name = proxmox_config_value(config, guest->is_container ? "hostname" : "name");

    if (text && name && !g_str_equal(text, name) && !pattern_matches(text, name)) {
        task_fail(task, REASON_NO_SUCH_VM, "VM %s has been renamed to %s.", guest->id, name);
        return false;
    }
    g_clear_pointer(&guest->unconfirmed_text, g_free);
    return true;
}

static void on_config(Vm *vm, ProxmoxReply *reply, void *task)
{
    ProxmoxVmCache *cache = &vm->cache;
    if (!check_object(reply, "config", task) || !check_name(vm->guest, reply->data, task))
        return;

    g_clear_pointer(&cache->nics, observation_unref);
    cache->nics = observation_new();
    proxmox_config_read_nics(reply->data, vm->guest->is_container, cache->nics);
    cache->agent_enabled = proxmox_config_enables_agent(reply->data);
    cache->is_template = json_member_int(reply->data, "template", 0) != 0;
    replace_text(&cache->lock, proxmox_config_value(reply->data, "lock"));
    cache->config_read = proxmox_vm_now(vm);
    cache->config_used = false;
    cache->config_outdated = false;
    give_machine(vm, task);
}

static void read_config_if_due(Vm *vm, GTask *task)
{
    /* Without this, changes that wait for a restart are shown as if they were made. */
    static const char *const parameters[] = { "current", "1", NULL };
    static const ProxmoxRequest request = { .path = "config", .parameters = parameters };
    const ProxmoxVmCache *cache = &vm->cache;
    const bool may_change = cache->config_used || cache->lock;

    if (!cache->nics || cache->config_outdated ||
        (may_change && is_due(vm, cache->config_read, shortest_recheck)))
        proxmox_vm_request(vm, &request, on_config, task);
    else
        give_machine(vm, task);
}

static void set_state(Vm *vm, VmState state)
{
    ProxmoxVmCache *cache = &vm->cache;

    cache->config_outdated |= state != cache->state;
    cache->state = state;
    cache->state_read = proxmox_vm_now(vm);
    cache->silent_since_read = false;
    cache->state_contradicted = false;
}

/* Reports a reboot if the guest has a new process. A reboot from inside a VM keeps the process, and
 * shows only through the agent. */
static void notice_restart(Vm *vm, ProxmoxProcess process)
{
    ProxmoxVmCache *cache = &vm->cache;
    const ProxmoxProcess last = cache->process;
    const bool has_new_pid = process.pid != 0 && last.pid != 0 && process.pid != last.pid;

    cache->process = process;
    if (has_new_pid || process.uptime < last.uptime) {
        cache->config_outdated = true;
        vm->listener->rebooted(vm->listener->data);
    }
}

static void on_status(Vm *vm, ProxmoxReply *reply, void *task)
{
    if (!check_object(reply, "status", task))
        return;

    const char *status = json_member_string(reply->data, "status");
    const char *run_state = json_member_string(reply->data, "qmpstatus");
    if (g_strcmp0(status, "stopped") == 0) {
        set_state(vm, VM_STATE_OFF);
    } else if (g_strcmp0(status, "running") == 0) {
        const bool paused = run_state && !g_str_equal(run_state, "running");
        set_state(vm, paused ? VM_STATE_PAUSED : VM_STATE_RUNNING);
    } else {
        task_fail(task, REASON_BAD_REPLY, "The VM's status is neither running nor stopped.");
        return;
    }

    replace_text(&vm->cache.run_state, run_state);
    replace_text(&vm->cache.state_lock, json_member_string(reply->data, "lock"));
    if (vm->cache.state != VM_STATE_OFF)
        notice_restart(vm, proxmox_process_read(reply->data));
    read_config_if_due(vm, task);
}

/* Saves the first request on a busy node. An old "running" is harmless, since the agent call will
 * correct it. An old "stopped" would end the wait, so that counts only if the node itself said
 * it. */
static void take_state_from_search(Vm *vm)
{
    if (vm->guest->running)
        set_state(vm, VM_STATE_RUNNING);
    else if (vm->guest->stopped && vm->guest->is_live)
        set_state(vm, VM_STATE_OFF);
}

static bool state_is_due(const Vm *vm)
{
    const ProxmoxVmCache *cache = &vm->cache;

    if (cache->state == VM_STATE_UNKNOWN || cache->state_contradicted)
        return true;
    if (cache->state != VM_STATE_RUNNING)
        return is_due(vm, cache->state_read, 0);
    return is_due(vm, cache->state_read,
                  cache->silent_since_read ? shortest_recheck : answering_recheck);
}

void proxmox_machine_look(Vm *vm, GTask *task)
{
    static const ProxmoxRequest request = { .path = "status/current" };

    /* Only the first look fails without a request. Later ones ask, and so notice the node's
     * return. */
    if (vm->guest->node_is_offline) {
        vm->guest->node_is_offline = false;
        task_give_error(task, g_error_new(PASSING_ERROR, REASON_UNREACHABLE,
                                          "Its node, %s, is offline.", vm->node->name));
        return;
    }

    if (vm->cache.state == VM_STATE_UNKNOWN && proxmox_vm_node_is_busy(vm))
        take_state_from_search(vm);

    if (state_is_due(vm))
        proxmox_vm_request(vm, &request, on_status, task);
    else
        read_config_if_due(vm, task);
}
