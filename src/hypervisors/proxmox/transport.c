/* Sends commands to a QEMU guest agent through Proxmox's API. That has calls for only some
 * commands, and changes the form of their answers, so this restores the form that the agent itself
 * uses. */
#include "hypervisors/proxmox/transport.h"

#include "hypervisors/proxmox/agent-port.h"
#include "util/input-limits.h"

#include <string.h>

static const char agent_error_prefix[] = "Agent error: ";

/* Adds the name of the privilege, if a proxy has dropped the server's text that names it. */
static GError *explain_denial(ProxmoxReply *reply, const char *privilege_on_9)
{
    if (strstr(reply->text, "VM."))
        return g_steal_pointer(&reply->error);
    return g_error_new(REASON_ERROR, REASON_DENIED,
                       "%s It is VM.Monitor on Proxmox VE 7 and 8, and VM.GuestAgent.%s on 9.",
                       reply->error->message, privilege_on_9);
}

/* The kind of error is read from the agent's own words, but the message has them with secrets
 * hidden. */
static GError *read_agent_error(const ProxmoxReply *reply)
{
    g_autoptr(GError) error = agent_error_new(reply->text + strlen(agent_error_prefix));
    const char *shown = reply->quotation;

    if (g_str_has_prefix(shown, agent_error_prefix))
        shown += strlen(agent_error_prefix);
    return g_error_new_literal(error->domain, error->code, shown);
}

static GError *explain_failure(Vm *vm, ProxmoxReply *reply, const char *privilege_on_9)
{
    const char *text = reply->text;

    if (reply->status == 403 && reply->error->code == REASON_DENIED)
        return explain_denial(reply, privilege_on_9);
    if (reply->status != 500 || reply->error->domain != PASSING_ERROR)
        return g_steal_pointer(&reply->error);

    if (g_str_has_prefix(text, agent_error_prefix)) {
        proxmox_agent_note_answer(vm);
        return read_agent_error(reply);
    }
    if (g_str_has_prefix(text, "VM ") && g_str_has_suffix(text, " not running")) {
        vm->cache.state_contradicted = true;
        return g_error_new(REASON_ERROR, REASON_NOT_RUNNING, "%s", reply->error->message);
    }
    proxmox_agent_note_silence(vm);
    return g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                       "%s Check that qemu-guest-agent is installed and started in the guest.",
                       reply->error->message);
}

/* Tells whether the reply's data holds the agent's answer, and fails the task if it does not. */
static bool check_reply(Vm *vm, ProxmoxReply *reply, const char *privilege_on_9, GTask *task)
{
    if (reply->error) {
        task_give_error(task, explain_failure(vm, reply, privilege_on_9));
        return false;
    }
    if (!json_object_is_type(reply->data, json_type_object)) {
        task_fail(task, REASON_BAD_REPLY, "The reply to the agent call is not a JSON object.");
        return false;
    }
    proxmox_agent_note_answer(vm);
    return true;
}

static void give_value(GTask *task, json_object *value)
{
    g_autoptr(json_object) reply = json_object_new_object();
    json_object_object_add(reply, "return", json_object_get(value));
    agent_give_reply(task, reply);
}

/* Proxmox decodes the agent's base64, and then sends each byte as one character. */
static GBytes *bytes_from_characters(json_object *string)
{
    const char *text = json_object_get_string(string);
    const char *const end = text + json_object_get_string_len(string);
    GByteArray *bytes = g_byte_array_new();

    for (; text < end; text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        const uint8_t byte = character <= UINT8_MAX ? character : '?';
        g_byte_array_append(bytes, &byte, 1);
    }
    return g_byte_array_free_to_bytes(bytes);
}

static void restore_base64(json_object *status, const char *key)
{
    json_object *output = json_member(status, key, json_type_string);
    if (!output)
        return;

    g_autoptr(GBytes) bytes = bytes_from_characters(output);
    g_autofree char *base64 =
        g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    json_object_object_add(status, key, json_object_new_string(base64));
}

/* The "result" is either the command's value or the agent's whole error reply. */
static void on_result(Vm *vm, ProxmoxReply *reply, void *task)
{
    if (!check_reply(vm, reply, "Audit", task))
        return;

    json_object *result = NULL;
    json_object_object_get_ex(reply->data, "result", &result);
    if (json_member(result, "error", json_type_object))
        agent_give_reply(task, result);
    else
        give_value(task, result);
}

static void on_process(Vm *vm, ProxmoxReply *reply, void *task)
{
    /* A command is run only after a file could not be read. So this refusal is passed on as an
     * error of the agent, and the user hears of the first failure instead of a missing
     * privilege. */
    if (reply->status == 403) {
        task_give_error(task, agent_error_new(reply->error->message));
        return;
    }
    if (!check_reply(vm, reply, "Unrestricted", task))
        return;

    restore_base64(reply->data, "out-data");
    restore_base64(reply->data, "err-data");
    give_value(task, reply->data);
}

static void start_process(Vm *vm, json_object *arguments, GTask *task)
{
    json_object *words = json_member(arguments, "arg", json_type_array);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_add_many(builder, "command", json_member_string(arguments, "path"), NULL);
    for (size_t i = 0; words && i < json_object_array_length(words); i++) {
        const char *word = json_object_get_string(json_object_array_get_idx(words, i));
        g_strv_builder_add_many(builder, "command", word, NULL);
    }

    g_auto(GStrv) parameters = g_strv_builder_end(builder);
    const ProxmoxRequest request = {
        .method = "POST",
        .path = "agent/exec",
        .parameters = (const char *const *)parameters,
    };
    proxmox_vm_request(vm, &request, on_process, task);
}

static void poll_process(Vm *vm, json_object *arguments, GTask *task)
{
    const char *pid = json_object_get_string(json_member(arguments, "pid", json_type_int));
    const char *const parameters[] = { "pid", pid, NULL };
    const ProxmoxRequest request = { .path = "agent/exec-status", .parameters = parameters };

    proxmox_vm_request(vm, &request, on_process, task);
}

static void execute(Vm *vm, const char *command, json_object *arguments, GTask *task)
{
    static const ProxmoxRequest interfaces = { .path = "agent/network-get-interfaces" };
    static const ProxmoxRequest freeze_status = {
        .method = "POST",
        .path = "agent/fsfreeze-status",
        .harmless = true,
    };

    if (g_str_equal(command, "guest-network-get-interfaces"))
        proxmox_vm_request(vm, &interfaces, on_result, task);
    else if (g_str_equal(command, "guest-fsfreeze-status"))
        proxmox_vm_request(vm, &freeze_status, on_result, task);
    else if (g_str_equal(command, "guest-exec"))
        start_process(vm, arguments, task);
    else if (g_str_equal(command, "guest-exec-status"))
        poll_process(vm, arguments, task);
    else
        task_give_error(task, g_error_new(AGENT_ERROR, AGENT_ERROR_UNKNOWN_COMMAND,
                                          "Proxmox has no call for %s", command));
}

static void on_file(Vm *vm, ProxmoxReply *reply, void *task)
{
    if (!check_reply(vm, reply, "FileRead", task))
        return;

    json_object *content = json_member(reply->data, "content", json_type_string);
    if (!content) {
        task_fail(task, REASON_BAD_REPLY, "The reply to file-read has no content.");
    } else if (json_member_int(reply->data, "truncated", false)) {
        task_fail(task, REASON_BAD_REPLY, "A file in the guest is larger than the limit of %d MiB.",
                  MAX_REPLY_MIB);
    } else {
        g_task_return_pointer(task, bytes_from_characters(content), (GDestroyNotify)g_bytes_unref);
        g_object_unref(task);
    }
}

static void read_file(Vm *vm, const char *path, GTask *task)
{
    const char *const parameters[] = { "file", path, NULL };
    const ProxmoxRequest request = { .path = "agent/file-read", .parameters = parameters };

    proxmox_vm_request(vm, &request, on_file, task);
}

const AgentTransport proxmox_transport = { .execute = execute, .read_file = read_file };
