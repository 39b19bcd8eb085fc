/* Errors about a guest agent that is reached through libvirt. Each has a Reason as its code, and a
 * message that gives the cause and the next step. A `cause` is libvirt's error, and may be NULL. */
#pragma once

#include "hypervisors/libvirt/connect/errors.h"

/* Classifies the failure of a call that went to the agent. */
GError *libvirt_error_from_agent(const virError *cause);

/* Whether the agent itself answered with an error, as opposed to libvirt failing to reach it. */
bool libvirt_is_agent_refusal(const virError *cause);

/* The agent's own words in such an error, without the sentence that libvirt put around them. */
const char *libvirt_agent_refusal_words(const virError *cause);

/* Whether the agent refused a command in words that fit both a blocked command and a guest whose
 * file systems are frozen. libvirt_error_from_agent() takes them to mean a blocked command. */
bool libvirt_agent_refusal_is_ambiguous(const virError *cause);

/* Rewrites an error for a question that only the agent can answer, such as cloud-init's progress.
 * REASON_NO_SOURCE, after which other sources would be tried, becomes REASON_UNSUPPORTED. The error
 * is changed in place and returned. */
GError *libvirt_error_agent_required(GError *error);

/* These make the errors for an agent that is known beforehand not to answer. */
GError *libvirt_error_agent_not_connected(void);
GError *libvirt_error_agent_frozen(void);
GError *libvirt_error_agent_has_no_channel(void);
GError *libvirt_error_agent_has_unusable_channel(void);
GError *libvirt_error_agent_needs_write_access(void);
