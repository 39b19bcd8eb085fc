/* Why a VM is not ready, and the errors that carry such a reason. */
#pragma once

#include "util/message.h"

typedef enum {
    REASON_NONE,
    REASON_NO_SUCH_VM,
    REASON_AMBIGUOUS_VM,
    REASON_NOT_RUNNING,
    REASON_UNREACHABLE,
    REASON_DENIED,
    REASON_UNTRUSTED,
    REASON_NO_SOURCE,
    REASON_NO_SUCH_NIC,
    REASON_AGENT_SILENT,
    REASON_NO_ADDRESS,
    REASON_RULES_UNMET,
    REASON_OLD_BOOT,
    REASON_UNSETTLED,
    REASON_PORT_CLOSED,
    REASON_NO_HOST_KEYS,
    REASON_CLOUD_INIT_RUNNING,
    REASON_CLOUD_INIT_FAILED,
    REASON_UNSUPPORTED,
    REASON_BAD_REPLY,
} Reason;

/* An error whose code is a Reason. Its message is one or more whole sentences, with their full
 * stops: the cause, then the next step. It need not name the VM, and may quote a server as it is:
 * it is made printable later. */
#define REASON_ERROR (reason_error_quark())

/* The same, for trouble that passes (a 5xx, a dropped connection, a locked VM). Whatever its
 * reason, it never ends a wait. */
#define PASSING_ERROR (passing_error_quark())

/* What the user wrote is wrong. The code is 0; the message is a phrase that quotes it. */
#define USAGE_ERROR (usage_error_quark())

GQuark reason_error_quark(void);
GQuark passing_error_quark(void);
GQuark usage_error_quark(void);

/* Adds advice to a REASON_ERROR or a PASSING_ERROR, and returns that error. value may be NULL.
 * The advice is not part of error->message: it survives g_error_copy() and g_prefix_error(), but
 * not a new error that merely quotes this one. */
GError *error_advise(GError *error, AdviceKind kind, const char *value);

/* Returns a new message with the error's text, followed by its advice. */
Message *error_to_message(const GError *error);

/* Sets a USAGE_ERROR that reads "'QUOTED' PROBLEM", and returns false. */
bool refuse_usage(GError **error, const char *quoted, const char *problem);

/* The reason that an error carries: none for NULL, and "unreachable" for one of another domain. */
Reason error_reason(const GError *error);

/* Whether an error has that reason, and is not one that passes. */
bool error_is(const GError *error, Reason reason);

/* Whether the hypervisor, or we, refused the other: asking again cannot help. */
bool reason_is_refusal(Reason reason);
bool error_is_refusal(const GError *error);

/* Such as "agent-silent"; NULL for REASON_NONE. */
const char *reason_name(Reason reason);

/* A sentence on what to do about errno_value if it means that descriptors ran out; else "". */
const char *descriptor_advice(int errno_value);
