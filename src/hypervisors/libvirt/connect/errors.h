/* libvirt's errors as reasons, with the cause and the next step. They go by the error's code, and
 * never by words that the daemon translates. A cause may be NULL. */
#pragma once

#include "util/reason.h"

#include <libvirt/virterror.h>
#include <stdbool.h>

/* For a connection to uri, which is NULL for libvirt's default. */
GError *error_from_opening(const virError *cause, const char *uri);

/* For any call on an open connection. doing completes "libvirt could not". */
GError *error_from_call(const virError *cause, const char *doing);

/* For a call that goes to the guest agent. */
GError *error_from_agent(const virError *cause);

/* For a call that reads the host's neighbour table. */
GError *error_from_arp_source(const virError *cause);

/* The error of this thread's last libvirt call, as error_from_call() gives it. */
void set_error_from_last_call(GError **error, const char *doing);

/* The same for a call that only one source needs: being denied it rules out just that source. */
void set_error_from_last_source_call(GError **error, const char *doing);

/* Whether the agent itself answered with an error, and if so its words. */
bool is_agent_refusal(const virError *cause);
const char *agent_refusal_words(const virError *cause);

/* Whether the daemon has lost its own connection to another, as virtqemud does when virtnetworkd
 * restarts. It never connects again for the same client, so we need a new connection. */
bool is_lost_onward_connection(const virError *cause);

/* Turns an agent's error into one about routes or cloud-init, for which there is no other source.
 */
GError *error_without_agent(GError *error);

/* Whether the agent refused a command in words that fit both a blocked command and a guest whose
 * file systems are frozen. error_from_agent() takes them for the former. */
bool agent_refusal_is_ambiguous(const virError *cause);

/* The errors for an agent that is known beforehand not to answer. */
GError *error_agent_not_connected(void);
GError *error_agent_frozen(void);
GError *error_agent_has_no_channel(void);
GError *error_agent_has_unusable_channel(void);
GError *error_agent_needs_write_access(void);
