/* Checks in QEMU's device tree whether anything in the guest has the agent's port open.
 *
 * The check costs a request, so it is made only on a busy node, where a silent agent delays other
 * VMs, and only after a silent agent has been met there. Elsewhere it is better to call the agent,
 * because that call is answered the moment the agent starts.
 *
 * The tree's text is no stable interface, so now and then an agent is called although its port
 * seems closed. Without the privilege for the monitor, no check is made, and waits are only
 * slower. */
#include "hypervisors/proxmox/agent-port.h"

#include <string.h>

static const int64_t port_check_lifetime = SECONDS(1);
static const int64_t use_after_silence = SECONDS(60);
static const int64_t verification_interval = SECONDS(30);

typedef struct {
    GTask *task;
    Topic topic;
} PendingLook;

bool proxmox_agent_port_is_closed(const char *device_tree)
{
    const char *name = strstr(device_tree, "name = \"org.qemu.guest_agent.0\"");
    const char *line_end = name ? strchr(name, '\n') : NULL;
    if (!line_end)
        return false;

    const char *next_line = line_end + 1;
    return g_strstr_len(next_line, (gssize)strcspn(next_line, "\n"), ", guest off,") != NULL;
}

static void fail_as_closed(GTask *task)
{
    task_fail(task, REASON_AGENT_SILENT,
              "Nothing in the guest has opened the agent's port. Check that qemu-guest-agent is "
              "installed and started there.");
}

/* Tells whether to call an agent whose port seems closed. That may hold a worker for 3 s, so each
 * node gets one such call in verification_interval, for whichever VM comes next. */
static bool verification_is_due(Vm *vm)
{
    ProxmoxNode *node = vm->node;
    if (proxmox_vm_now(vm) < node->next_verification)
        return false;

    node->next_verification = proxmox_vm_now(vm) + verification_interval;
    return true;
}

static void on_device_tree(Vm *vm, ProxmoxReply *reply, void *data)
{
    g_autofree PendingLook *look = data;
    const char *tree = json_object_get_string(reply->data);

    if (reply->status == 403 || reply->status == 501)
        vm->connection->port_checks_denied = true;

    vm->port_closed = tree && proxmox_agent_port_is_closed(tree);
    vm->port_checked_at = proxmox_vm_now(vm);
    if (vm->port_closed)
        proxmox_agent_note_silence(vm);

    if (!vm->listener)
        task_give_error(look->task, g_steal_pointer(&reply->error));
    else if (vm->port_closed && !verification_is_due(vm))
        fail_as_closed(look->task);
    else
        agent_look(vm->agent, look->topic, look->task);
}

static bool port_check_saves_time(const Vm *vm)
{
    return !vm->answers && !vm->port_check_was_wrong && !vm->connection->port_checks_denied &&
           proxmox_vm_node_is_busy(vm) && proxmox_vm_now(vm) < vm->node->port_checks_until;
}

void proxmox_agent_look(Vm *vm, Topic topic, GTask *task)
{
    static const char *const parameters[] = { "command", "info qtree", NULL };
    static const ProxmoxRequest request = {
        .method = "POST",
        .path = "monitor",
        .parameters = parameters,
        .harmless = true,
    };
    const PendingLook look = { task, topic };

    if (!port_check_saves_time(vm)) {
        vm->port_closed = false;
        agent_look(vm->agent, topic, task);
    } else if (vm->port_closed && proxmox_vm_now(vm) - vm->port_checked_at < port_check_lifetime) {
        fail_as_closed(task);
    } else {
        proxmox_vm_request(vm, &request, on_device_tree, g_memdup2(&look, sizeof look));
    }
}

void proxmox_agent_note_answer(Vm *vm)
{
    /* The check was wrong for this VM and may be for others, so the next one is verified at
     * once. */
    if (vm->port_closed) {
        vm->port_check_was_wrong = true;
        vm->node->next_verification = 0;
    }
    vm->port_closed = false;
    vm->answers = true;
}

void proxmox_agent_note_silence(Vm *vm)
{
    ProxmoxNode *node = vm->node;

    if (proxmox_vm_now(vm) >= node->port_checks_until)
        node->next_verification = proxmox_vm_now(vm) + verification_interval;
    node->port_checks_until = proxmox_vm_now(vm) + use_after_silence;
    vm->answers = false;
    vm->cache.silent_since_read = true;
}
