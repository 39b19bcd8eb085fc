/* What is known of one VM, and how events and looks at the machine change that. */
#include "hypervisors/libvirt/vm.h"

void libvirt_vm_notify(const Vm *vm, TopicSet topics)
{
    vm->listener->changed(vm->listener->data, topics);
}

int64_t libvirt_vm_now(const Vm *vm)
{
    return loop_now(vm->connection->endpoint->loop);
}

const GPtrArray *libvirt_vms_with_mac(const Connection *connection, const Mac *mac)
{
    return g_hash_table_lookup(connection->vms_by_mac, mac_text(mac).text);
}

static void add_to_mac_index(Vm *vm, const Mac *mac)
{
    const MacText key = mac_text(mac);
    GPtrArray *vms = g_hash_table_lookup(vm->connection->vms_by_mac, key.text);

    if (!vms) {
        vms = g_ptr_array_new();
        g_hash_table_insert(vm->connection->vms_by_mac, g_strdup(key.text), vms);
    }
    if (!g_ptr_array_find(vms, vm, NULL))
        g_ptr_array_add(vms, vm);
}

static void remove_from_mac_index(Vm *vm, const Mac *mac)
{
    const MacText key = mac_text(mac);
    GPtrArray *vms = g_hash_table_lookup(vm->connection->vms_by_mac, key.text);

    if (vms && g_ptr_array_remove(vms, vm) && vms->len == 0)
        g_hash_table_remove(vm->connection->vms_by_mac, key.text);
}

/* Takes over domain, which may be NULL, and keeps the connection's index of MACs in step. */
static void set_domain(Vm *vm, DomainDef *domain)
{
    for (unsigned i = 0; vm->domain && i < vm->domain->nics->len; i++)
        remove_from_mac_index(vm, &libvirt_domain_nic(vm->domain, i)->mac);
    g_clear_pointer(&vm->domain, libvirt_domain_unref);

    vm->domain = domain;
    for (unsigned i = 0; domain && i < domain->nics->len; i++)
        add_to_mac_index(vm, &libvirt_domain_nic(domain, i)->mac);
}

static void replace_boot(Vm *vm, bool begins_now)
{
    vm->activity = (GuestActivity){ 0 };
    libvirt_boot_unref(vm->boot);
    vm->boot = libvirt_boot_new(begins_now);
}

static void begin_boot(Vm *vm, bool begins_now)
{
    replace_boot(vm, begins_now);
    vm->boot_count++;
    if (vm->agent)
        agent_note_reboot(vm->agent);
    vm->run_id = 0;
    vm->balloon_time = 0;
    g_clear_pointer(&vm->neighbours, observation_unref);
    if (vm->capture)
        libvirt_capture_forget(vm->capture);

    vm->listener->rebooted(vm->listener->data);
}

/* Where there are no events, a new start shows in the domain's id, and a reboot in the time at
 * which the balloon driver loaded. */
static bool shows_another_boot(const Vm *vm, const LibvirtLook *look)
{
    if (vm->run_id != 0 && look->run_id > 0 && look->run_id != vm->run_id)
        return true;
    return vm->balloon_time != 0 && look->balloon_time > vm->balloon_time;
}

void libvirt_vm_update_machine(Vm *vm, const LibvirtLook *look)
{
    const bool devices_changed =
        vm->domain && !libvirt_domain_same_devices(vm->domain, look->domain);
    const bool agent_was_disconnected = vm->agent_is_disconnected;

    if (shows_another_boot(vm, look))
        begin_boot(vm, false);

    set_domain(vm, libvirt_domain_ref(look->domain));
    vm->host_info = look->host_info;
    vm->run_id = look->run_id;
    if (look->wants_activity)
        libvirt_activity_add_sample(&vm->activity, &look->activity, libvirt_vm_now(vm));
    vm->balloon_time = MAX(vm->balloon_time, look->balloon_time);
    vm->agent_is_disconnected =
        vm->host_info.has_events && vm->domain->channel == AGENT_CHANNEL_DISCONNECTED;

    /* A look that began before the agent's event has just overwritten what that event said, or this
     * look is the first sign that the agent is back. No further event will come, so ask it now. */
    if (agent_was_disconnected && !vm->agent_is_disconnected)
        libvirt_vm_notify(vm, AGENT_TOPICS);
    if (!devices_changed)
        return;

    if (vm->capture)
        libvirt_capture_listen(vm->capture, vm->domain, NULL);
    libvirt_vm_notify(vm, ALL_TOPICS & ~TOPIC_BIT(TOPIC_MACHINE));
}

void libvirt_vm_handle_event(Vm *vm, LibvirtEventKind kind)
{
    switch (kind) {
    case EVENT_BOOTED:
    case EVENT_REBOOTED:
    case EVENT_RESTORED:
        begin_boot(vm, kind != EVENT_RESTORED);
        break;
    case EVENT_AGENT_CONNECTED:
    case EVENT_AGENT_DISCONNECTED:
        vm->agent_is_disconnected = kind == EVENT_AGENT_DISCONNECTED;
        if (!vm->agent_is_disconnected)
            libvirt_agent_queue_note_agent_started(vm->connection->agent_queue, vm->uuid);
        libvirt_vm_notify(vm, TOPIC_BIT(TOPIC_MACHINE) | AGENT_TOPICS);
        break;
    case EVENT_CONNECTION:
        /* A reboot may have been missed, so the leases must be judged afresh. */
        replace_boot(vm, false);
        vm->agent_is_disconnected = false;
        libvirt_vm_notify(vm, ALL_TOPICS);
        break;
    case EVENT_DEFINITION:
    case EVENT_STATE:
        libvirt_vm_notify(vm, TOPIC_BIT(TOPIC_MACHINE));
        break;
    }
}

void libvirt_vm_handle_lease_change(Vm *vm, const char *bridge)
{
    for (unsigned i = 0; vm->domain && i < vm->domain->nics->len; i++) {
        if (g_strcmp0(libvirt_domain_nic(vm->domain, i)->bridge, bridge) == 0) {
            libvirt_vm_notify(vm, TOPIC_BIT(TOPIC_LEASE) | TOPIC_BIT(TOPIC_AGENT));
            return;
        }
    }
}

void libvirt_vm_handle_neighbour(Vm *vm, const Neighbour *neighbour)
{
    if (!libvirt_find_seen_address(vm->neighbours, &neighbour->address))
        libvirt_vm_notify(vm, TOPIC_BIT(TOPIC_NEIGHBOUR));
}

Vm *libvirt_vm_new(Connection *connection, const FoundVm *found, const VmListener *listener)
{
    Vm *vm = g_new0(Vm, 1);

    vm->connection = connection;
    vm->listener = listener;
    vm->uuid = g_strdup(found->id);
    vm->boot = libvirt_boot_new(false);
    g_hash_table_insert(connection->vms, vm->uuid, vm);
    return vm;
}

void libvirt_vm_free(Vm *vm)
{
    g_hash_table_remove(vm->connection->vms, vm->uuid);
    g_clear_pointer(&vm->capture, libvirt_capture_free);
    g_clear_pointer(&vm->neighbours, observation_unref);
    set_domain(vm, NULL);
    libvirt_boot_unref(vm->boot);
    g_free(vm->uuid);
    g_free(vm);
}
