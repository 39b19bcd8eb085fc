/* TOPIC_MACHINE: a guest's state and NICs, from as few requests as will do.
 *
 * Reading the state takes a worker, so it is read rarely unless in doubt: a guest that answers is
 * running. The config is read again only while answers rest on it, so a guest that waits for its
 * turn in a crowd costs nothing. */
#include "hypervisors/proxmox/look-machine.h"

#include "hypervisors/proxmox/config.h"
#include "util/pattern.h"

static const int64_t shortest_recheck = SECONDS(2);

/* A guest can restart between two looks that it answers, and then only its state tells. */
static const int64_t undoubted_recheck = SECONDS(5);

/* So that checking up on guests never comes to more than 20 requests a second for a node. */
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
    const Machine *machine = &vm->machine;
    const char *command = vm->guest->is_container ? "pct" : "qm";
    const char *id = vm->guest->id;

    if (machine->is_template)
        observation_add_note(observation, "It is a template, which cannot run: wait for a clone.");
    else if (machine->state == VM_STATE_OFF)
        observation_add_note(observation, "%s it on node %s: %s start %s",
                             lock ? "It is hibernated. Wake" : "Start", vm->node->name, command,
                             id);
    else if (machine->state == VM_STATE_PAUSED)
        observation_add_note(observation, "QEMU's state is \"%s\". If that lasts: qm resume %s",
                             machine->run_state, id);
}

static void give_machine(Vm *vm, GTask *task)
{
    const Machine *machine = &vm->machine;
    const char *lock = machine->lock ? machine->lock : machine->state_lock;

    /* What holds the lock (a clone, a migration, a backup) may well start the guest next. */
    if (machine->state == VM_STATE_OFF && lock && !g_str_equal(lock, "suspended")) {
        task_give_error(task, g_error_new(PASSING_ERROR, REASON_NOT_RUNNING,
                                          "It is off while Proxmox has it locked (%s).", lock));
        return;
    }

    Observation *observation = observation_new();
    observation->state = machine->state;
    g_ptr_array_unref(observation->nics);
    observation->nics = g_ptr_array_ref(machine->nics->nics);
    add_state_note(observation, vm, lock);
    task_give_observation(task, observation);
}

/* A guest that was chosen by the cluster's old list must still have that name, or a wait would
 * report the address of the wrong guest. */
static bool check_name(Guest *guest, json_object *config, GTask *task)
{
    const char *text = guest->unconfirmed_text;
    const char *name = config_value(config, guest->is_container ? "hostname" : "name");

    if (text && name && !g_str_equal(text, name) && !pattern_matches(text, name)) {
        task_fail(task, REASON_NO_SUCH_VM, "VM %s has been renamed to %s.", guest->id, name);
        return false;
    }
    g_clear_pointer(&guest->unconfirmed_text, g_free);
    return true;
}

static void on_config(Vm *vm, ProxmoxReply *reply, void *task)
{
    Machine *machine = &vm->machine;
    if (!check_object(reply, "config", task) || !check_name(vm->guest, reply->data, task))
        return;

    g_clear_pointer(&machine->nics, observation_unref);
    machine->nics = observation_new();
    config_read_nics(reply->data, vm->guest->is_container, machine->nics);
    machine->agent_enabled = config_enables_agent(reply->data);
    machine->is_template = json_member_int(reply->data, "template", 0) != 0;
    replace_text(&machine->lock, config_value(reply->data, "lock"));
    machine->config_read = proxmox_vm_now(vm);
    machine->config_used = false;
    machine->config_outdated = false;
    give_machine(vm, task);
}

static void read_config_if_due(Vm *vm, GTask *task)
{
    /* Without this, changes that wait for a restart are shown as if they were made. */
    static const char *const parameters[] = { "current", "1", NULL };
    static const ProxmoxRequest request = { .path = "config", .parameters = parameters };
    const Machine *machine = &vm->machine;
    const bool may_change = machine->config_used || machine->lock;

    if (!machine->nics || machine->config_outdated ||
        (may_change && is_due(vm, machine->config_read, shortest_recheck)))
        proxmox_vm_request(vm, &request, on_config, task);
    else
        give_machine(vm, task);
}

static void set_state(Vm *vm, VmState state)
{
    Machine *machine = &vm->machine;

    machine->config_outdated |= state != machine->state;
    machine->state = state;
    machine->state_read = proxmox_vm_now(vm);
    machine->state_doubted = false;
    machine->state_contradicted = false;
}

/* A new process is a new boot. A reboot from inside a VM keeps the process, and shows only as a
 * spell of silence. */
static void notice_restart(Vm *vm, Boot boot)
{
    Machine *machine = &vm->machine;
    const Boot last = machine->boot;
    const bool has_new_pid = boot.pid != 0 && last.pid != 0 && boot.pid != last.pid;

    machine->boot = boot;
    if (has_new_pid || boot.uptime < last.uptime) {
        machine->config_outdated = true;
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

    replace_text(&vm->machine.run_state, run_state);
    replace_text(&vm->machine.state_lock, json_member_string(reply->data, "lock"));
    if (vm->machine.state != VM_STATE_OFF)
        notice_restart(vm, boot_read(reply->data));
    read_config_if_due(vm, task);
}

/* A stale "running" is harmless, since the agent call will say otherwise; a stale "stopped" would
 * end the wait. */
static void take_state_from_search(Vm *vm)
{
    if (vm->guest->running)
        set_state(vm, VM_STATE_RUNNING);
    else if (vm->guest->stopped && vm->guest->is_live)
        set_state(vm, VM_STATE_OFF);
}

static bool state_is_due(const Vm *vm)
{
    const Machine *machine = &vm->machine;

    if (machine->state == VM_STATE_UNKNOWN || machine->state_contradicted)
        return true;
    if (machine->state != VM_STATE_RUNNING)
        return is_due(vm, machine->state_read, 0);
    return is_due(vm, machine->state_read,
                  machine->state_doubted ? shortest_recheck : undoubted_recheck);
}

void machine_look(Vm *vm, GTask *task)
{
    static const ProxmoxRequest request = { .path = "status/current" };

    /* Only the first look is spared the request, which is how later ones notice the node's return.
     */
    if (vm->guest->node_is_offline) {
        vm->guest->node_is_offline = false;
        task_give_error(task, g_error_new(PASSING_ERROR, REASON_UNREACHABLE,
                                          "Its node, %s, is offline.", vm->node->name));
        return;
    }

    if (vm->machine.state == VM_STATE_UNKNOWN && proxmox_vm_is_in_crowd(vm))
        take_state_from_search(vm);

    if (state_is_due(vm))
        proxmox_vm_request(vm, &request, on_status, task);
    else
        read_config_if_due(vm, task);
}
