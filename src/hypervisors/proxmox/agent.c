/* The topics that a VM's guest agent answers, through Proxmox's agent calls. */
#include "hypervisors/proxmox/agent.h"

#include "core/agent-reply.h"
#include "hypervisors/proxmox/hint.h"

#include <string.h>

static GError *explain_failure(Vm *vm, ProxmoxReply *reply)
{
    const char *text = reply->text;

    if (reply->status == 403 && reply->error->code == REASON_DENIED && !strstr(text, "VM."))
        return g_error_new(
            REASON_ERROR, REASON_DENIED,
            "%s It is VM.Monitor on Proxmox VE 7 and 8, and VM.GuestAgent.Audit on 9.",
            reply->error->message);
    if (reply->status != 500 || reply->error->domain != PASSING_ERROR)
        return g_steal_pointer(&reply->error);

    if (g_str_has_prefix(text, "VM ") && g_str_has_suffix(text, " not running")) {
        vm->machine.state_contradicted = true;
        return g_error_new(REASON_ERROR, REASON_NOT_RUNNING, "%s", reply->error->message);
    }
    hint_note_silence(vm);
    return g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                       "%s Check that qemu-guest-agent is installed and started in the guest.",
                       reply->error->message);
}

static const ProxmoxRequest get_interfaces = { .path = "agent/network-get-interfaces" };

static json_object *result_of(const ProxmoxReply *reply)
{
    json_object *result = NULL;
    json_object_object_get_ex(reply->data, "result", &result);
    return result;
}

static bool is_refusal(const ProxmoxReply *reply)
{
    return json_member(result_of(reply), "error", json_type_object) != NULL;
}

static void give_interfaces(Vm *vm, ProxmoxReply *reply, GTask *task)
{
    if (reply->error) {
        task_give_error(task, explain_failure(vm, reply));
        return;
    }

    Observation *observation = agent_reply_read_interfaces(result_of(reply), &reply->error);
    if (observation)
        task_give_observation(task, observation);
    else
        task_give_error(task, g_steal_pointer(&reply->error));
}

static void on_second_try(Vm *vm, ProxmoxReply *reply, void *task)
{
    if (is_refusal(reply))
        task_fail(task, REASON_NO_SOURCE,
                  "The guest agent has guest-network-get-interfaces disabled.");
    else
        give_interfaces(vm, reply, task);
}

static void on_freeze_status(Vm *vm, ProxmoxReply *reply, void *task)
{
    if (reply->error)
        task_give_error(task, explain_failure(vm, reply));
    else if (g_strcmp0(json_member_string(reply->data, "result"), "thawed") == 0)
        vm_request(vm, &get_interfaces, on_second_try, task);
    else
        task_fail(task, REASON_AGENT_SILENT, "The guest's file systems are frozen.");
}

static void on_interfaces(Vm *vm, ProxmoxReply *reply, void *task)
{
    static const ProxmoxRequest freeze_status = { .method = "POST",
                                                  .path = "agent/fsfreeze-status",
                                                  .harmless = true };

    if (!reply->error)
        hint_note_answer(vm);
    if (is_refusal(reply))
        vm_request(vm, &freeze_status, on_freeze_status, task);
    else
        give_interfaces(vm, reply, task);
}

static void ask_interfaces(Vm *vm, GTask *task)
{
    vm_request(vm, &get_interfaces, on_interfaces, task);
}

void proxmox_agent_look(Vm *vm, Topic topic, GTask *task)
{
    if (!vm->machine.agent_enabled) {
        task_fail(
            task, REASON_NO_SOURCE,
            "The QEMU guest agent is off in the VM's options. Switch it on (qm set %s --agent "
            "1), then stop and start the VM: a reboot from inside is not enough.",
            vm->guest->id);
        return;
    }
    hint_screen(vm, task, ask_interfaces);
}
