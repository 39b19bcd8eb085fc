/* A cheap way to tell that a VM's agent has not started: QEMU's device tree says whether anything
 * in the guest has the agent's port open.
 *
 * It costs a request, so it is used only where it gains: in a crowd, where a silent agent delays
 * others, and once one has been met there. Alone, a call to a silent agent is the better way, since
 * it is answered the moment the agent starts. The text is no stable interface, so now and then an
 * agent is asked in spite of it. */
#include "hypervisors/proxmox/agent-port.h"

#include <string.h>

static const int64_t hint_lifetime = SECONDS(1);
static const int64_t use_after_silence = SECONDS(60);
static const int64_t test_interval = SECONDS(30);

typedef struct {
    GTask *task;
    Topic topic;
} Screening;

bool hint_says_port_is_closed(const char *device_tree)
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

/* A test may hold a worker for 3 s, so a node has few, and they fall on whichever VM comes next. */
static bool test_is_due(Vm *vm)
{
    Node *node = vm->node;
    if (proxmox_vm_now(vm) < node->next_hint_test)
        return false;

    node->next_hint_test = proxmox_vm_now(vm) + test_interval;
    return true;
}

static void on_device_tree(Vm *vm, ProxmoxReply *reply, void *data)
{
    g_autofree Screening *screening = data;
    const char *tree = json_object_get_string(reply->data);

    if (reply->status == 403 || reply->status == 501)
        vm->connection->hints_denied = true;

    vm->port_closed = tree && hint_says_port_is_closed(tree);
    vm->hint_read = proxmox_vm_now(vm);
    if (vm->port_closed)
        hint_note_silence(vm);

    if (!vm->listener)
        task_give_error(screening->task, g_steal_pointer(&reply->error));
    else if (vm->port_closed && !test_is_due(vm))
        fail_as_closed(screening->task);
    else
        agent_look(vm->agent, screening->topic, screening->task);
}

static bool hint_gains(const Vm *vm)
{
    return !vm->answers && !vm->hint_misleads && !vm->connection->hints_denied &&
           proxmox_vm_is_in_crowd(vm) && proxmox_vm_now(vm) < vm->node->hints_until;
}

void hint_or_ask_agent(Vm *vm, Topic topic, GTask *task)
{
    static const char *const parameters[] = { "command", "info qtree", NULL };
    static const ProxmoxRequest request = {
        .method = "POST",
        .path = "monitor",
        .parameters = parameters,
        .harmless = true,
    };
    const Screening screening = { task, topic };

    if (!hint_gains(vm)) {
        vm->port_closed = false;
        agent_look(vm->agent, topic, task);
    } else if (vm->port_closed && proxmox_vm_now(vm) - vm->hint_read < hint_lifetime) {
        fail_as_closed(task);
    } else {
        proxmox_vm_request(vm, &request, on_device_tree, g_memdup2(&screening, sizeof screening));
    }
}

void hint_note_answer(Vm *vm)
{
    /* If the hint is wrong here it may be wrong for the others, so test the next one at once. */
    if (vm->port_closed) {
        vm->hint_misleads = true;
        vm->node->next_hint_test = 0;
    }
    vm->port_closed = false;
    vm->answers = true;
}

void hint_note_silence(Vm *vm)
{
    Node *node = vm->node;

    if (proxmox_vm_now(vm) >= node->hints_until)
        node->next_hint_test = proxmox_vm_now(vm) + test_interval;
    node->hints_until = proxmox_vm_now(vm) + use_after_silence;
    vm->answers = false;
    vm->machine.state_doubted = true;
}
