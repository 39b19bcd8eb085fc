/* Why a VM is not ready, and the errors that carry such a reason. */
#include "util/reason.h"

#include "util/text.h"

#include <errno.h>

G_DEFINE_QUARK(guestip_reason_error, reason_error)
G_DEFINE_QUARK(guestip_passing_error, passing_error)
G_DEFINE_QUARK(guestip_usage_error, usage_error)

static const char *const names[] = {
    [REASON_NO_SUCH_VM] = "no-such-vm",
    [REASON_AMBIGUOUS_VM] = "ambiguous-vm",
    [REASON_NOT_RUNNING] = "not-running",
    [REASON_UNREACHABLE] = "unreachable",
    [REASON_DENIED] = "denied",
    [REASON_UNTRUSTED] = "untrusted",
    [REASON_NO_SOURCE] = "no-source",
    [REASON_NO_SUCH_NIC] = "no-such-nic",
    [REASON_AGENT_SILENT] = "agent-silent",
    [REASON_NO_ADDRESS] = "no-address",
    [REASON_RULES_UNMET] = "rules-unmet",
    [REASON_OLD_BOOT] = "old-boot",
    [REASON_UNSETTLED] = "unsettled",
    [REASON_PORT_CLOSED] = "port-closed",
    [REASON_NO_HOST_KEYS] = "no-host-keys",
    [REASON_CLOUD_INIT_RUNNING] = "cloud-init-running",
    [REASON_CLOUD_INIT_FAILED] = "cloud-init-failed",
    [REASON_UNSUPPORTED] = "unsupported",
    [REASON_BAD_REPLY] = "bad-reply",
};

bool refuse_usage(GError **error, const char *quoted, const char *problem)
{
    g_autofree char *excerpt = text_excerpt(quoted, 200);
    g_set_error(error, USAGE_ERROR, 0, "'%s' %s", excerpt, problem);
    return false;
}

Reason error_reason(const GError *error)
{
    if (!error)
        return REASON_NONE;
    if (error->domain == REASON_ERROR || error->domain == PASSING_ERROR)
        return (Reason)error->code;
    return REASON_UNREACHABLE;
}

bool error_is(const GError *error, Reason reason)
{
    return g_error_matches(error, REASON_ERROR, (int)reason);
}

bool reason_is_refusal(Reason reason)
{
    return reason == REASON_DENIED || reason == REASON_UNTRUSTED;
}

bool error_is_refusal(const GError *error)
{
    return error && error->domain == REASON_ERROR && reason_is_refusal(error->code);
}

const char *reason_name(Reason reason)
{
    return names[reason];
}

const char *descriptor_advice(int errno_value)
{
    if (errno_value != EMFILE && errno_value != ENFILE)
        return "";
    return " Raise the limit on open files (ulimit -n), or wait for fewer VMs at once.";
}
