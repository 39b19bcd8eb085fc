/* Turns libvirt's errors into reasons and messages for the user.
 *
 * The daemon words an error in its own language, so errors are told apart by their codes. Errors in
 * opening a connection are the exception. They are mostly worded by the client or by ssh, and
 * libvirt_open() keeps the client to English. */
#include "hypervisors/libvirt/connect/errors.h"

#include "hypervisors/libvirt/connect/uri.h"

#include <errno.h>
#include <string.h>

int libvirt_error_code(const virError *cause)
{
    return cause ? cause->code : VIR_ERR_INTERNAL_ERROR;
}

int libvirt_error_origin(const virError *cause)
{
    return cause ? cause->domain : VIR_FROM_NONE;
}

static int errno_of(const virError *cause)
{
    return libvirt_error_code(cause) == VIR_ERR_SYSTEM_ERROR ? cause->int1 : 0;
}

bool libvirt_error_says(const virError *cause, const char *words)
{
    return cause && cause->message && strstr(cause->message, words);
}

char *libvirt_error_quote(const virError *cause)
{
    char *text = g_strdup(cause && cause->message ? cause->message : "no cause was given");
    size_t length = strlen(g_strstrip(g_strdelimit(text, "\r\n", ' ')));

    while (length > 0 && text[length - 1] == '.')
        text[--length] = '\0';
    return text;
}

static bool is_denial(const virError *cause)
{
    switch (libvirt_error_code(cause)) {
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
    /* ssh's failures have no codes of their own. libvirt only quotes what ssh printed. */
    if (libvirt_error_says(cause, "Host key verification failed") ||
        libvirt_error_says(cause, "SSH host key"))
        return (Diagnosis){ REASON_UNTRUSTED, " Log in there with ssh once, and check its key." };
    if (libvirt_error_says(cause, "verify peer's certificate") ||
        libvirt_error_says(cause, "Certificate failed validation"))
        return (Diagnosis){ REASON_UNTRUSTED, " Check the certificates with virt-pki-validate." };
    if (libvirt_error_says(cause, "Permission denied (") ||
        libvirt_error_says(cause, "Too many authentication failures"))
        return (Diagnosis){ REASON_DENIED,
                            " guestip asks for no password: load a key into ssh-agent." };
    if (is_denial(cause) || libvirt_error_says(cause, "Permission denied"))
        return (Diagnosis){ REASON_DENIED, " Join the libvirt group on that host, or put the "
                                           "credentials in libvirt's auth.conf." };
    if (*descriptor_advice(errno_of(cause)))
        return (Diagnosis){ REASON_UNREACHABLE, descriptor_advice(errno_of(cause)) };
    if (libvirt_error_code(cause) == VIR_ERR_SYSTEM_ERROR)
        return (Diagnosis){ REASON_UNREACHABLE,
                            " Check the URI, and that libvirtd or virtqemud runs there." };
    return (Diagnosis){ REASON_UNREACHABLE, " Check the URI; a usual one is qemu:///system." };
}

GError *libvirt_error_from_opening(const virError *cause, const char *uri)
{
    Diagnosis diagnosis = diagnose_opening(cause);
    g_autofree char *place = libvirt_uri_for_display(uri);
    g_autofree char *quoted = libvirt_error_quote(cause);

    /* libvirt takes an unknown scheme with a host for a daemon behind TLS, and complains about
     * certificates, which would mislead someone who has mistyped "proxmox". */
    if (libvirt_uri_names_unknown_driver(uri))
        diagnosis.next_step =
            " Check the URI's scheme: guestip's own are proxmox, vsphere and qga, "
            "and any other goes to libvirt, as in qemu:///system.";
    return g_error_new(REASON_ERROR, diagnosis.reason, "Cannot connect to %s: %s.%s", place, quoted,
                       diagnosis.next_step);
}

/* An error about a stopped network has the same code, so the origin is checked as well. */
static bool is_not_running(const virError *cause)
{
    const int origin = libvirt_error_origin(cause);
    return libvirt_error_code(cause) == VIR_ERR_OPERATION_INVALID &&
           (origin == VIR_FROM_DOMAIN || origin == VIR_FROM_QEMU || origin == VIR_FROM_TEST);
}

GError *libvirt_error_from_call(const virError *cause, const char *doing)
{
    g_autofree char *quoted = libvirt_error_quote(cause);

    if (libvirt_error_code(cause) == VIR_ERR_NO_DOMAIN)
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

void libvirt_set_error_from_last_call(GError **error, const char *doing)
{
    g_propagate_error(error, libvirt_error_from_call(virGetLastError(), doing));
}

bool libvirt_error_is_unavailable(const virError *cause)
{
    const int code = libvirt_error_code(cause);
    return code == VIR_ERR_ARGUMENT_UNSUPPORTED || code == VIR_ERR_OPERATION_UNSUPPORTED ||
           code == VIR_ERR_NO_SUPPORT || code == VIR_ERR_ACCESS_DENIED;
}

GError *libvirt_error_from_arp_source(const virError *cause)
{
    /* libvirt 9.0 fails in this way to parse the table of a recent kernel. */
    const bool is_misread =
        cause && cause->code == VIR_ERR_INTERNAL_ERROR && cause->domain == VIR_FROM_NONE;

    if (!libvirt_error_is_unavailable(cause) && !is_misread)
        return libvirt_error_from_call(cause, "read its host's neighbour table");

    g_autofree char *quoted = libvirt_error_quote(cause);
    return g_error_new(REASON_ERROR, REASON_NO_SOURCE,
                       "This libvirt cannot read its host's neighbour table: %s.", quoted);
}

void libvirt_set_error_from_last_source_call(GError **error, const char *doing)
{
    GError *failure = libvirt_error_from_call(virGetLastError(), doing);

    if (failure->code == REASON_DENIED)
        failure->code = REASON_NO_SOURCE;
    g_propagate_error(error, failure);
}

bool libvirt_error_is_lost_proxy_connection(const virError *cause)
{
    return libvirt_error_code(cause) == VIR_ERR_INTERNAL_ERROR &&
           libvirt_error_origin(cause) == VIR_FROM_RPC;
}
