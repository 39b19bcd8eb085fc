/* libvirt's errors as reasons, with the cause and the next step.
 *
 * The daemon words an error in its own language. So its text is searched only for what no
 * translation changes: the agent's own words, and the names of the agent's commands and fields.
 * Errors in opening are mostly worded by the client, which libvirt_open() keeps to English. */
#include "hypervisors/libvirt/connect/errors.h"

#include "hypervisors/agent/error-code.h"
#include "hypervisors/backend.h"
#include "hypervisors/libvirt/connect/uri.h"

#include <errno.h>
#include <string.h>

/* The daemon picks the code, and may be newer than our headers. These came with libvirt 11.2. */
enum {
    CODE_AGENT_COMMAND_TIMEOUT = 112,
    CODE_AGENT_COMMAND_FAILED = 113,
};

static int code_of(const virError *cause)
{
    return cause ? cause->code : VIR_ERR_INTERNAL_ERROR;
}

/* The part of libvirt that raised it, as a virErrorDomain. */
static int origin_of(const virError *cause)
{
    return cause ? cause->domain : VIR_FROM_NONE;
}

static int errno_of(const virError *cause)
{
    return code_of(cause) == VIR_ERR_SYSTEM_ERROR ? cause->int1 : 0;
}

static bool says(const virError *cause, const char *words)
{
    return cause && cause->message && strstr(cause->message, words);
}

/* On one line, and without a full stop. */
static char *quote(const virError *cause)
{
    char *text = g_strdup(cause && cause->message ? cause->message : "no cause was given");
    size_t length = strlen(g_strstrip(g_strdelimit(text, "\r\n", ' ')));

    while (length > 0 && text[length - 1] == '.')
        text[--length] = '\0';
    return text;
}

static bool is_denial(const virError *cause)
{
    switch (code_of(cause)) {
    case VIR_ERR_AUTH_FAILED:
    case VIR_ERR_AUTH_CANCELLED:
    case VIR_ERR_AUTH_UNAVAILABLE:
    case VIR_ERR_ACCESS_DENIED:
    case VIR_ERR_OPERATION_DENIED:
        return true;
    default:
        return errno_of(cause) == EACCES || errno_of(cause) == EPERM;
    }
}

typedef struct {
    Reason reason;
    const char *next_step;
} Diagnosis;

static Diagnosis diagnose_opening(const virError *cause)
{
    /* ssh has no codes: libvirt quotes what it printed. */
    if (says(cause, "Host key verification failed") || says(cause, "SSH host key"))
        return (Diagnosis){ REASON_UNTRUSTED, " Log in there with ssh once, and check its key." };
    if (says(cause, "verify peer's certificate") || says(cause, "Certificate failed validation"))
        return (Diagnosis){ REASON_UNTRUSTED, " Check the certificates with virt-pki-validate." };
    if (says(cause, "Permission denied (") || says(cause, "Too many authentication failures"))
        return (Diagnosis){ REASON_DENIED,
                            " guestip asks for no password: load a key into ssh-agent." };
    if (is_denial(cause) || says(cause, "Permission denied"))
        return (Diagnosis){ REASON_DENIED, " Join the libvirt group on that host, or put the "
                                           "credentials in libvirt's auth.conf." };
    if (*descriptor_advice(errno_of(cause)))
        return (Diagnosis){ REASON_UNREACHABLE, descriptor_advice(errno_of(cause)) };
    if (code_of(cause) == VIR_ERR_SYSTEM_ERROR)
        return (Diagnosis){ REASON_UNREACHABLE,
                            " Check the URI, and that libvirtd or virtqemud runs there." };
    return (Diagnosis){ REASON_UNREACHABLE, " Check the URI; a usual one is qemu:///system." };
}

GError *error_from_opening(const virError *cause, const char *uri)
{
    Diagnosis diagnosis = diagnose_opening(cause);
    g_autofree char *place = libvirt_uri_for_display(uri);
    g_autofree char *quoted = quote(cause);

    /* libvirt takes any scheme with a host for a daemon behind TLS, and complains about that. */
    if (libvirt_uri_names_unknown_driver(uri))
        diagnosis.next_step =
            " Check the URI's scheme: guestip's own are proxmox, vsphere and qga, "
            "and any other goes to libvirt, as in qemu:///system.";
    return g_error_new(REASON_ERROR, diagnosis.reason, "Cannot connect to %s: %s.%s", place, quoted,
                       diagnosis.next_step);
}

/* A network that is stopped has the same code. */
static bool is_not_running(const virError *cause)
{
    const int origin = origin_of(cause);
    return code_of(cause) == VIR_ERR_OPERATION_INVALID &&
           (origin == VIR_FROM_DOMAIN || origin == VIR_FROM_QEMU || origin == VIR_FROM_TEST);
}

GError *error_from_call(const virError *cause, const char *doing)
{
    g_autofree char *quoted = quote(cause);

    if (code_of(cause) == VIR_ERR_NO_DOMAIN)
        return g_error_new(REASON_ERROR, REASON_NO_SUCH_VM,
                           "It no longer exists. See what does with: virsh list --all.");
    if (is_not_running(cause))
        return g_error_new(REASON_ERROR, REASON_NOT_RUNNING, "It is not running.");
    if (is_denial(cause))
        return g_error_new(REASON_ERROR, REASON_DENIED,
                           "libvirt would not %s: %s. Check this user's access rules there.", doing,
                           quoted);
    return g_error_new(PASSING_ERROR, REASON_UNREACHABLE, "libvirt could not %s: %s.", doing,
                       quoted);
}

void set_error_from_last_call(GError **error, const char *doing)
{
    g_propagate_error(error, error_from_call(virGetLastError(), doing));
}

static bool is_unavailable(const virError *cause)
{
    const int code = code_of(cause);
    return code == VIR_ERR_ARGUMENT_UNSUPPORTED || code == VIR_ERR_OPERATION_UNSUPPORTED ||
           code == VIR_ERR_NO_SUPPORT || code == VIR_ERR_ACCESS_DENIED;
}

GError *error_from_arp_source(const virError *cause)
{
    /* libvirt 9.0 fails in this way to parse the table of a recent kernel. */
    const bool is_misread =
        cause && cause->code == VIR_ERR_INTERNAL_ERROR && cause->domain == VIR_FROM_NONE;

    if (!is_unavailable(cause) && !is_misread)
        return error_from_call(cause, "read its host's neighbour table");

    g_autofree char *quoted = quote(cause);
    return g_error_new(REASON_ERROR, REASON_NO_SOURCE,
                       "This libvirt cannot read its host's neighbour table: %s.", quoted);
}

void set_error_from_last_source_call(GError **error, const char *doing)
{
    GError *failure = error_from_call(virGetLastError(), doing);

    if (failure->code == REASON_DENIED)
        failure->code = REASON_NO_SOURCE;
    g_propagate_error(error, failure);
}

GError *error_agent_not_connected(void)
{
    return g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                       "The guest agent is not connected. If the guest has booted, install and "
                       "start qemu-guest-agent in it.");
}

GError *error_agent_frozen(void)
{
    return g_error_new(
        REASON_ERROR, REASON_AGENT_SILENT,
        "The guest agent refuses commands, as it does while the guest's file systems "
        "are frozen. If no backup is running, thaw them with virsh domfsthaw.");
}

GError *error_agent_has_no_channel(void)
{
    return g_error_new(REASON_ERROR, REASON_NO_SOURCE,
                       "The VM has no guest agent channel. Add <channel type='unix'><target "
                       "type='virtio' name='org.qemu.guest_agent.0'/></channel> to its devices, "
                       "and install qemu-guest-agent in it.");
}

GError *error_agent_has_unusable_channel(void)
{
    return g_error_new(REASON_ERROR, REASON_NO_SOURCE,
                       "libvirt cannot use the VM's guest agent channel, which is not a unix "
                       "socket. Change it to <channel type='unix'>, and start the VM anew.");
}

GError *error_agent_needs_write_access(void)
{
    return g_error_new(REASON_ERROR, REASON_NO_SOURCE,
                       "The connection to libvirt is read-only, so the guest agent cannot be "
                       "asked. Join the libvirt group on that host.");
}

/* libvirt names the command, as "guest-...", and then quotes the agent after a colon. */
bool is_agent_refusal(const virError *cause)
{
    const int code = code_of(cause);
    return code == CODE_AGENT_COMMAND_FAILED ||
           (code == VIR_ERR_INTERNAL_ERROR && origin_of(cause) == VIR_FROM_QEMU &&
            says(cause, "guest-"));
}

const char *agent_refusal_words(const virError *cause)
{
    const char *message = cause->message ? cause->message : "";
    const char *command = strstr(message, "guest-");
    if (!command)
        return message;

    /* Chinese has a colon of its own. Of the two, the first counts. */
    const char *colon = strstr(command, ": ");
    const char *wide_colon = strstr(command, "：");
    if (wide_colon && (!colon || wide_colon < colon))
        return wide_colon + strlen("：");
    return colon ? colon + strlen(": ") : message;
}

bool is_lost_onward_connection(const virError *cause)
{
    return code_of(cause) == VIR_ERR_INTERNAL_ERROR && origin_of(cause) == VIR_FROM_RPC;
}

GError *error_without_agent(GError *error)
{
    if (error_is(error, REASON_NO_SOURCE)) {
        error->code = REASON_UNSUPPORTED;
        g_prefix_error(&error, "Only the guest agent can tell routes, cloud-init's progress and "
                               "host keys. ");
    }
    return error;
}

bool agent_refusal_is_ambiguous(const virError *cause)
{
    return is_agent_refusal(cause) && (says(cause, "disabled for this instance") ||
                                       says(cause, "disabled: the command is not allowed"));
}

static GError *error_from_refusal(const virError *cause)
{
    g_autofree char *quoted = quote(cause);
    const AgentErrorCode kind = agent_classify_error(quoted);

    if (says(cause, "frozen state"))
        return error_agent_frozen();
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

GError *error_from_agent(const virError *cause)
{
    g_autofree char *quoted = quote(cause);

    if (is_agent_refusal(cause))
        return error_from_refusal(cause);
    if (code_of(cause) == VIR_ERR_ARGUMENT_UNSUPPORTED && origin_of(cause) == VIR_FROM_QEMU)
        return error_agent_has_no_channel();
    if (is_unavailable(cause))
        return g_error_new(REASON_ERROR, REASON_NO_SOURCE,
                           "libvirt will not ask a guest agent here: %s.", quoted);

    switch (code_of(cause)) {
    case VIR_ERR_OPERATION_DENIED:
        return error_agent_needs_write_access();
    case VIR_ERR_AGENT_UNRESPONSIVE:
    case VIR_ERR_AGENT_UNSYNCED:
    case VIR_ERR_OPERATION_TIMEOUT:
    case CODE_AGENT_COMMAND_TIMEOUT:
        return g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                           "The guest agent does not answer (%s). If that lasts, install or "
                           "restart qemu-guest-agent in the guest.",
                           quoted);
    default:
        if (code_of(cause) == VIR_ERR_INTERNAL_ERROR && origin_of(cause) == VIR_FROM_QEMU)
            return g_error_new(REASON_ERROR, REASON_BAD_REPLY,
                               "libvirt rejects the guest agent's reply: %s.", quoted);
        return error_from_call(cause, "ask the guest agent");
    }
}
