/* Turns the errors of calls to a guest agent into reasons and messages for the user.
 *
 * The daemon words an error in its own language. So the text is searched only for what no
 * translation changes: the agent's own words, and the names of the agent's commands. */
#include "hypervisors/libvirt/agent-errors.h"

#include "hypervisors/agent/error-code.h"

#include <string.h>

/* These codes came with libvirt 11.2. The daemon may send them even if our headers are older. */
enum {
    CODE_AGENT_COMMAND_TIMEOUT = 112,
    CODE_AGENT_COMMAND_FAILED = 113,
};

GError *libvirt_error_agent_not_connected(void)
{
    return g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                       "The guest agent is not connected. If the guest has booted, install and "
                       "start qemu-guest-agent in it.");
}

GError *libvirt_error_agent_frozen(void)
{
    return g_error_new(
        REASON_ERROR, REASON_AGENT_SILENT,
        "The guest agent refuses commands, as it does while the guest's file systems "
        "are frozen. If no backup is running, thaw them with virsh domfsthaw.");
}

GError *libvirt_error_agent_has_no_channel(void)
{
    return g_error_new(REASON_ERROR, REASON_NO_SOURCE,
                       "The VM has no guest agent channel. Add <channel type='unix'><target "
                       "type='virtio' name='org.qemu.guest_agent.0'/></channel> to its devices, "
                       "and install qemu-guest-agent in it.");
}

GError *libvirt_error_agent_has_unusable_channel(void)
{
    return g_error_new(REASON_ERROR, REASON_NO_SOURCE,
                       "libvirt cannot use the VM's guest agent channel, which is not a unix "
                       "socket. Change it to <channel type='unix'>, and start the VM anew.");
}

GError *libvirt_error_agent_needs_write_access(void)
{
    return g_error_new(REASON_ERROR, REASON_NO_SOURCE,
                       "The connection to libvirt is read-only, so the guest agent cannot be "
                       "asked. Join the libvirt group on that host.");
}

/* libvirt's message names the command, as "guest-...", and then quotes the agent after a colon. */
bool libvirt_is_agent_refusal(const virError *cause)
{
    const int code = libvirt_error_code(cause);
    return code == CODE_AGENT_COMMAND_FAILED ||
           (code == VIR_ERR_INTERNAL_ERROR && libvirt_error_origin(cause) == VIR_FROM_QEMU &&
            libvirt_error_says(cause, "guest-"));
}

const char *libvirt_agent_refusal_words(const virError *cause)
{
    const char *message = cause->message ? cause->message : "";
    const char *command = strstr(message, "guest-");
    if (!command)
        return message;

    /* The Chinese translation uses a full-width colon. Whichever kind comes first is libvirt's. */
    const char *colon = strstr(command, ": ");
    const char *wide_colon = strstr(command, "：");
    if (wide_colon && (!colon || wide_colon < colon))
        return wide_colon + strlen("：");
    return colon ? colon + strlen(": ") : message;
}

GError *libvirt_error_agent_required(GError *error)
{
    if (error_is(error, REASON_NO_SOURCE)) {
        error->code = REASON_UNSUPPORTED;
        g_prefix_error(&error, "Only the guest agent can tell routes, cloud-init's progress and "
                               "host keys. ");
    }
    return error;
}

bool libvirt_agent_refusal_is_ambiguous(const virError *cause)
{
    return libvirt_is_agent_refusal(cause) &&
           (libvirt_error_says(cause, "disabled for this instance") ||
            libvirt_error_says(cause, "disabled: the command is not allowed"));
}

static GError *error_from_refusal(const virError *cause)
{
    g_autofree char *quoted = libvirt_error_quote(cause);
    const AgentErrorCode kind = agent_classify_error(quoted);

    if (libvirt_error_says(cause, "frozen state"))
        return libvirt_error_agent_frozen();
    if (kind == AGENT_ERROR_DISABLED)
        return g_error_new(REASON_ERROR, REASON_NO_SOURCE,
                           "The guest agent has guest-network-get-interfaces disabled. Allow it in "
                           "the guest's qemu-ga settings (--block-rpcs or --allow-rpcs).");
    if (kind == AGENT_ERROR_UNKNOWN_COMMAND)
        return g_error_new(REASON_ERROR, REASON_NO_SOURCE,
                           "The guest agent lacks guest-network-get-interfaces. Upgrade "
                           "qemu-guest-agent in the guest.");
    return g_error_new(PASSING_ERROR, REASON_AGENT_SILENT, "The guest agent failed: %s.", quoted);
}

GError *libvirt_error_from_agent(const virError *cause)
{
    g_autofree char *quoted = libvirt_error_quote(cause);

    if (libvirt_is_agent_refusal(cause))
        return error_from_refusal(cause);
    if (libvirt_error_code(cause) == VIR_ERR_ARGUMENT_UNSUPPORTED &&
        libvirt_error_origin(cause) == VIR_FROM_QEMU)
        return libvirt_error_agent_has_no_channel();
    if (libvirt_error_is_unavailable(cause))
        return g_error_new(REASON_ERROR, REASON_NO_SOURCE,
                           "libvirt will not ask a guest agent here: %s.", quoted);

    switch (libvirt_error_code(cause)) {
    case VIR_ERR_OPERATION_DENIED:
        return libvirt_error_agent_needs_write_access();
    case VIR_ERR_AGENT_UNRESPONSIVE:
    case VIR_ERR_AGENT_UNSYNCED:
    case VIR_ERR_OPERATION_TIMEOUT:
    case CODE_AGENT_COMMAND_TIMEOUT:
        return g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                           "The guest agent does not answer (%s). If that lasts, install or "
                           "restart qemu-guest-agent in the guest.",
                           quoted);
    default:
        if (libvirt_error_code(cause) == VIR_ERR_INTERNAL_ERROR &&
            libvirt_error_origin(cause) == VIR_FROM_QEMU)
            return g_error_new(REASON_ERROR, REASON_BAD_REPLY,
                               "libvirt rejects the guest agent's reply: %s.", quoted);
        return libvirt_error_from_call(cause, "ask the guest agent");
    }
}
