/* The reasons why a VM is not ready, and the GError domains that carry them. Users see a reason as
 * a fixed word, such as "agent-silent", and docs/reasons.md explains each. */
#pragma once

#include "util/user-message.h"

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

/* An error whose code is a Reason. Its message is whole sentences, with their full stops: the
 * cause, and then the next step. A next step that names an option is added with error_advise(). The
 * message need not name the VM. It may quote a server as it is, because it is made printable
 * later. */
#define REASON_ERROR (reason_error_quark())

/* Like REASON_ERROR, but for temporary trouble such as an HTTP 503, a dropped connection or a
 * locked VM. Whatever its reason, it never ends a wait. */
#define PASSING_ERROR (passing_error_quark())

/* An error in what the user wrote. The code is 0, and the message is a phrase that quotes the
 * text. */
#define USAGE_ERROR (usage_error_quark())

GQuark reason_error_quark(void);
GQuark passing_error_quark(void);
GQuark usage_error_quark(void);

/* Adds advice to a REASON_ERROR or a PASSING_ERROR, and returns that error. value may be NULL.
 * The advice is not part of error->message: it survives g_error_copy() and g_prefix_error(), but
 * not a new error that merely quotes this one. */
GError *error_advise(GError *error, AdviceKind kind, const char *value);

/* Returns a PASSING_ERROR with the error's reason, message and advice. */
GError *error_copy_as_passing(const GError *error);

/* Returns a new message with the error's text, followed by its advice. */
Message *error_to_message(const GError *error);

/* Sets a USAGE_ERROR that reads "'QUOTED' PROBLEM", and returns false. */
bool refuse_usage(GError **error, const char *quoted, const char *problem);

/* Returns the error's reason. That is REASON_NONE for NULL, and REASON_UNREACHABLE for an error of
 * another domain, such as GIO's. */
Reason error_reason(const GError *error);

/* Tells whether the error is a REASON_ERROR with that reason. A PASSING_ERROR never is. */
bool error_is(const GError *error, Reason reason);

/* Each tells whether the server denied access or is not trusted, so that asking again cannot
 * help. */
bool reason_is_refusal(Reason reason);
bool error_is_refusal(const GError *error);

/* Returns the word that users see, such as "agent-silent", or NULL for REASON_NONE. */
const char *reason_name(Reason reason);

/* If errno_value means that file descriptors ran out, returns a space and a sentence on what to do.
 * Otherwise it returns "". */
const char *descriptor_advice(int errno_value);
