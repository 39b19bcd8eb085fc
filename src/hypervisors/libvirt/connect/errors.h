/* Turns libvirt's errors into ours, which have a Reason as their code and a message that gives the
 * cause and the next step. A `cause` is libvirt's error, and may be NULL. */
#pragma once

#include "util/reason.h"

#include <libvirt/virterror.h>
#include <stdbool.h>

/* Classifies a failure to connect to uri, which is NULL for libvirt's default. */
GError *libvirt_error_from_opening(const virError *cause, const char *uri);

/* Classifies the failure of a call on an open connection. `doing` completes the sentence "libvirt
 * could not ...", as "list its VMs" does. An unknown cause gives a PASSING_ERROR. */
GError *libvirt_error_from_call(const virError *cause, const char *doing);

/* Classifies the failure of a call that reads the neighbour table of libvirt's host. */
GError *libvirt_error_from_arp_source(const virError *cause);

/* Sets *error to what libvirt_error_from_call() makes of this thread's last libvirt error. */
void libvirt_set_error_from_last_call(GError **error, const char *doing);

/* Does the same for a call that only one source of addresses needs, such as listing leases. If the
 * user may not make that call, the error rules out that source and does not end the wait. */
void libvirt_set_error_from_last_source_call(GError **error, const char *doing);

/* Whether the daemon has lost its own connection to another daemon, as virtqemud does when
 * virtnetworkd restarts. It never reconnects for the same client, so the client must reconnect. */
bool libvirt_error_is_lost_proxy_connection(const virError *cause);

/* Whether the driver lacks the call, or the daemon's access rules forbid it. */
bool libvirt_error_is_unavailable(const virError *cause);

/* The error's virErrorNumber, and the part of libvirt that raised it as a virErrorDomain. */
int libvirt_error_code(const virError *cause);
int libvirt_error_origin(const virError *cause);

/* Whether the message contains those words. The daemon translates its messages, so look only for
 * words that come from elsewhere, such as from ssh or a guest agent. */
bool libvirt_error_says(const virError *cause, const char *words);

/* A copy of the message for use inside a sentence: on one line, and without a full stop. */
char *libvirt_error_quote(const virError *cause);
