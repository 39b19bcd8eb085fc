/* Reads a container's addresses from its node. */
#include "hypervisors/proxmox/look-container.h"

#include "core/agent-reply.h"

/* Before 8.4 an entry has only "hwaddr", "inet" and "inet6", with the last address of each
 * family. */
static void add_old_form(Interface *interface, json_object *entry)
{
    static const char *const keys[] = { "inet", "inet6" };
    const char *mac_address = json_member_string(entry, "hwaddr");

    if (!interface->has_mac && mac_address)
        interface->has_mac = mac_parse(mac_address, &interface->mac);
    if (interface->addresses->len > 0)
        return;

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *text = json_member_string(entry, keys[i]);
        Address address;

        if (text && address_parse(text, &address))
            interface_add_address(interface, &address, VALIDITY_CURRENT);
    }
}

Observation *proxmox_container_read_interfaces(json_object *list, GError **error)
{
    /* From 8.4 on, an entry has the same form as in a guest agent's reply. */
    Observation *observation = agent_reply_read_interfaces(list, error);
    if (!observation)
        return NULL;

    bool has_new_form = false;
    for (unsigned i = 0; i < observation->interfaces->len; i++) {
        json_object *entry = json_object_array_get_idx(list, i);
        add_old_form(observation->interfaces->pdata[i], entry);
        has_new_form |= json_member_string(entry, "hardware-address") != NULL;
    }
    if (!has_new_form)
        observation_add_note(observation, "Before 8.4, Proxmox VE shows only the last address of "
                                          "each family on a container's interface.");
    return observation;
}

/* Proxmox answers null for a stopped or missing container, and before 8.3 for one on another
 * node. */
static void explain_null(Vm *vm, GTask *task)
{
    const bool answered_before = vm->answers;

    vm->answers = false;
    vm->cache.silent_since_read = true;
    if (answered_before) {
        vm->cache.state_contradicted = true;
        task_fail(task, REASON_NOT_RUNNING, "The container has stopped.");
        return;
    }
    task_fail(task, REASON_AGENT_SILENT,
              "Proxmox gives no interfaces for the container. Before 8.3 only its own node, %s, "
              "can: name that node in the URI.",
              vm->node->name);
}

static void on_interfaces(Vm *vm, ProxmoxReply *reply, void *task)
{
    if (reply->status == 501) {
        task_fail(task, REASON_NO_SOURCE,
                  "Proxmox VE tells a container's addresses only from 8.1 on. Upgrade node %s.",
                  vm->node->name);
        return;
    }
    if (!reply->error && !reply->data) {
        explain_null(vm, task);
        return;
    }

    Observation *observation =
        reply->error ? NULL : proxmox_container_read_interfaces(reply->data, &reply->error);
    vm->answers = observation != NULL;
    vm->cache.silent_since_read |= !observation;
    if (observation)
        task_give_observation(task, observation);
    else
        task_give_error(task, g_steal_pointer(&reply->error));
}

void proxmox_container_look(Vm *vm, GTask *task)
{
    static const ProxmoxRequest request = { .path = "interfaces" };
    proxmox_vm_request(vm, &request, on_interfaces, task);
}
