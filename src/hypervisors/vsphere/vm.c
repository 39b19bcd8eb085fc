/* Follows the VMs that are being waited for. */
#include "hypervisors/vsphere/vm.h"

#include "hypervisors/vsphere/observe.h"
#include "hypervisors/vsphere/staleness.h"

struct Vm {
    Connection *connection;
    char *id;
    const VmListener *listener;
    GTask *looks[N_TOPICS]; /* the looks that wait for the inventory */
    bool must_announce;     /* the listener must be told when the inventory is next current */
    char *boot_time;
    bool was_off;
    bool tools_ran; /* Tools ran in the boot that was last seen */
    Timer staleness;
};

static VsphereVmRecord *record_of(const Vm *vm)
{
    const VsphereInventory *inventory =
        vsphere_subscription_inventory(vm->connection->subscription);
    return inventory ? vsphere_inventory_get(inventory, vm->id) : NULL;
}

static void answer_look_if_possible(Vm *vm, Topic topic)
{
    VsphereSubscription *subscription = vm->connection->subscription;
    VsphereVmRecord *record = record_of(vm);
    Observation *seen = NULL;
    GError *error = NULL;

    if (vsphere_subscription_error(subscription))
        error = g_error_copy(vsphere_subscription_error(subscription));
    else if (record && record->detailed)
        seen = vsphere_observe(record, topic, &error);
    else if (record)
        vsphere_subscription_follow(subscription, record);
    else if (vsphere_subscription_inventory(subscription))
        error = g_error_new(REASON_ERROR, REASON_NO_SUCH_VM,
                            "The VM has been deleted, or this user may no longer see it.");

    if (seen)
        task_give_observation(g_steal_pointer(&vm->looks[topic]), seen);
    else if (error)
        task_give_error(g_steal_pointer(&vm->looks[topic]), error);
}

void vsphere_vm_look(Vm *vm, Topic topic, GTask *task)
{
    vm->looks[topic] = task;
    answer_look_if_possible(vm, topic);
}

static void announce(const Vm *vm)
{
    vm->listener->changed(vm->listener->data, ALL_TOPICS);
}

static void track_staleness(Vm *vm, VsphereVmRecord *record)
{
    const int64_t now = loop_now(vm->connection->endpoint->loop);

    vsphere_staleness_advance(record, now);
    if (record->stale_until)
        timer_start(&vm->staleness, record->stale_until - now);
    else
        timer_stop(&vm->staleness);
}

/* By now Tools has looked at the guest's network again. It reported no change, so the addresses
 * hold. */
static void on_staleness_ended(void *data)
{
    Vm *vm = data;
    VsphereVmRecord *record = record_of(vm);

    vm->must_announce = !record;
    if (record) {
        track_staleness(vm, record);
        announce(vm);
    }
}

/* Reports a reboot to the listener. One from inside the guest keeps the boot time and the power
 * state, and shows only as Tools stopping, so a restart of Tools counts as a reboot too. Nothing is
 * concluded while the VM is suspended or its host is disconnected. */
static void track_boot(Vm *vm, VsphereVmRecord *record)
{
    track_staleness(vm, record);
    if (!record->detailed || !vsphere_record_is_connected(record) || record->over_limit)
        return;

    const VmState state = vsphere_record_state(record);
    const bool has_new_boot_time =
        vm->boot_time && record->boot_time && !g_str_equal(record->boot_time, vm->boot_time);
    const bool was_powered_on = vm->was_off && state == VM_STATE_RUNNING;
    const bool has_lost_tools =
        vm->tools_ran && state == VM_STATE_RUNNING && !vsphere_record_is_reporting(record);

    if (record->boot_time) {
        g_free(vm->boot_time);
        vm->boot_time = g_strdup(record->boot_time);
    }
    vm->was_off = state == VM_STATE_OFF;
    vm->tools_ran = vsphere_record_is_reporting(record);
    if (has_new_boot_time || was_powered_on || has_lost_tools)
        vm->listener->rebooted(vm->listener->data);
}

static void update_vm(void *id, void *value, void *data)
{
    Vm *vm = value;
    const VsphereInventory *inventory = data;
    VsphereVmRecord *record = record_of(vm);

    if (!inventory || vm->must_announce || g_hash_table_contains(inventory->changed_ids, id)) {
        if (record)
            track_boot(vm, record);
        announce(vm);
    }
    vm->must_announce = !inventory;

    for (int topic = 0; topic < N_TOPICS; topic++) {
        if (vm->looks[topic])
            answer_look_if_possible(vm, topic);
    }
}

Vm *vsphere_vm_attach(Connection *connection, const FoundVm *found, const VmListener *listener)
{
    Vm *vm = g_new0(Vm, 1);

    vm->connection = connection;
    vm->id = g_strdup(found->id);
    vm->listener = listener;
    timer_init(&vm->staleness, connection->endpoint->loop, on_staleness_ended, vm);
    g_hash_table_insert(connection->vms, vm->id, vm);

    VsphereVmRecord *record = record_of(vm);
    vm->must_announce = !record;
    if (record)
        track_boot(vm, record);
    return vm;
}

void vsphere_vm_detach(Vm *vm)
{
    for (int topic = 0; topic < N_TOPICS; topic++) {
        if (vm->looks[topic])
            task_fail(vm->looks[topic], REASON_UNREACHABLE, "The client is closing.");
    }
    g_hash_table_remove(vm->connection->vms, vm->id);
    timer_stop(&vm->staleness);
    g_free(vm->boot_time);
    g_free(vm->id);
    g_free(vm);
}

/* This runs for VMs that nobody waits for now too, so that a later wait does not start the 30 s
 * anew. */
static void advance_staleness(void *id, void *value, void *data)
{
    const Connection *connection = data;
    VsphereVmRecord *record =
        vsphere_inventory_get(vsphere_subscription_inventory(connection->subscription), id);

    if (record)
        vsphere_staleness_advance(record, loop_now(connection->endpoint->loop));
}

void vsphere_vms_update(Connection *connection, VsphereInventory *inventory)
{
    if (inventory)
        g_hash_table_foreach(inventory->changed_ids, advance_staleness, connection);
    g_hash_table_foreach(connection->vms, update_vm, inventory);
}
