/* TOPIC_AGENT for a container, whose interfaces its node reads. */
#include "hypervisors/proxmox/look-container.h"

#include "core/agent-reply.h"

/* Before 8.4 an entry has only these, each the last address of its family. */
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

Observation *container_read_interfaces(json_object *list, GError **error)
{
    /* The newer form is the guest agent's. */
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

/* It is what a stopped or missing container gives; and before 8.3, one on another node. */
static void explain_null(Vm *vm, GTask *task)
{
    const bool answered_before = vm->answers;

    vm->answers = false;
    vm->machine.state_doubted = true;
    if (answered_before) {
        vm->machine.state_contradicted = true;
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
        reply->error ? NULL : container_read_interfaces(reply->data, &reply->error);
    vm->answers = observation != NULL;
    vm->machine.state_doubted |= !observation;
    if (observation)
        task_give_observation(task, observation);
    else
        task_give_error(task, g_steal_pointer(&reply->error));
}

void container_look(Vm *vm, GTask *task)
{
    static const ProxmoxRequest request = { .path = "interfaces" };
    proxmox_vm_request(vm, &request, on_interfaces, task);
}
