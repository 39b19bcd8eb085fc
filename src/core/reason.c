/* Why a VM is not ready, and the errors that carry such a reason. */
#include "core/reason.h"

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
    [REASON_UNSETTLED] = "unsettled",
    [REASON_PORT_CLOSED] = "port-closed",
    [REASON_CLOUD_INIT_RUNNING] = "cloud-init-running",
    [REASON_CLOUD_INIT_FAILED] = "cloud-init-failed",
    [REASON_UNSUPPORTED] = "unsupported",
    [REASON_BAD_REPLY] = "bad-reply",
};

Reason error_reason(const GError *error)
{
    if (!error)
        return REASON_NONE;
    if (error->domain == REASON_ERROR || error->domain == PASSING_ERROR)
        return (Reason)error->code;
    return REASON_UNREACHABLE;
}

const char *reason_name(Reason reason)
{
    return names[reason];
}
