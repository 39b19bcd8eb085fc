/* Why a VM is not ready, and the errors that carry such a reason. */
#include "util/reason.h"

#include "util/text.h"

#include <errno.h>

#define REASON_DOMAIN "guestip_reason_error"
#define PASSING_DOMAIN "guestip_passing_error"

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

/* What an error of either domain carries besides its message, as an extended error of GLib's. */
typedef struct {
    Message *advice; /* NULL if there is none */
} ErrorExtension;

/* GLib keeps the extension before the error, aligned as in its G_DEFINE_EXTENDED_ERROR(). */
static ErrorExtension *extension_of(const GError *error)
{
    G_STATIC_ASSERT(sizeof(ErrorExtension) <= 2 * sizeof(gsize));
    return (ErrorExtension *)((char *)error - 2 * sizeof(gsize));
}

static void extension_init(GError *error)
{
    extension_of(error)->advice = NULL;
}

static void extension_copy(const GError *from, GError *to)
{
    const Message *advice = extension_of(from)->advice;
    extension_of(to)->advice = advice ? message_copy(advice) : NULL;
}

static void extension_clear(GError *error)
{
    message_free(extension_of(error)->advice);
}

/* The library and each module have their own copy of this file, but a domain may be registered only
 * once, which rules out G_DEFINE_EXTENDED_ERROR(). The loader runs constructors one at a time, so
 * the first copy does it. No copy is ever unloaded. */
__attribute__((constructor)) static void register_domains(void)
{
    static const char *const domains[] = { REASON_DOMAIN, PASSING_DOMAIN };

    for (size_t i = 0; i < G_N_ELEMENTS(domains); i++) {
        if (!g_quark_try_string(domains[i]))
            g_error_domain_register_static(domains[i], sizeof(ErrorExtension), extension_init,
                                           extension_copy, extension_clear);
    }
}

static bool carries_reason(const GError *error)
{
    return error->domain == REASON_ERROR || error->domain == PASSING_ERROR;
}

GError *error_advise(GError *error, AdviceKind kind, const char *value)
{
    g_return_val_if_fail(carries_reason(error), error);
    ErrorExtension *extension = extension_of(error);

    if (!extension->advice)
        extension->advice = message_new(NULL);
    message_advise(extension->advice, kind, value);
    return error;
}

GError *error_copy_as_passing(const GError *error)
{
    GError *copy = g_error_new_literal(PASSING_ERROR, (int)error_reason(error), error->message);

    if (carries_reason(error))
        extension_copy(error, copy);
    return copy;
}

Message *error_to_message(const GError *error)
{
    Message *message = message_new(error->message);

    if (carries_reason(error) && extension_of(error)->advice)
        message_append_printable(message, extension_of(error)->advice, G_MAXSIZE);
    return message;
}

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
    if (carries_reason(error))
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
