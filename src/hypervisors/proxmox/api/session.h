/* Supplies the credentials for each request. With a token there is nothing to do. With a password
 * it logs in to get a ticket, and renews that before it expires. */
#pragma once

#include "http/http.h"
#include "hypervisors/proxmox/api/account.h"

typedef struct ProxmoxSession ProxmoxSession;

/* Called when a login has ended; error is NULL if the session is now usable. */
typedef void (*ProxmoxLoginDone)(const GError *error, void *data);

/* account and http must outlive the session. It adds each ticket to the account's secrets. */
ProxmoxSession *proxmox_session_new(ProxmoxAccount *account, HttpClient *http, Loop *loop,
                                    ProxmoxLoginDone done, void *data);
void proxmox_session_free(ProxmoxSession *session);

/* Tells whether a request may be sent now. If not, it has started a login, which ends in done. */
bool proxmox_session_prepare(ProxmoxSession *session);

/* Gives the headers for a request, followed by NULL. The array does not own the strings. */
GPtrArray *proxmox_session_headers(const ProxmoxSession *session);

/* Gives a number that changes with each new ticket. */
unsigned proxmox_session_generation(const ProxmoxSession *session);

/* Reports that a request which was sent in that generation got a 401, and tells whether sending it
 * again after a new login may help. */
bool proxmox_session_was_refused(ProxmoxSession *session, unsigned generation);
