/* The credentials that go with each request: a token, or a ticket that is kept fresh. */
#pragma once

#include "http/http.h"
#include "hypervisors/proxmox/api/account.h"

typedef struct ProxmoxSession ProxmoxSession;

/* Called when a login has ended; error is NULL if the session is now usable. */
typedef void (*ProxmoxLoginDone)(const GError *error, void *data);

/* account and http outlive it. Each ticket is added to the account's secrets. */
ProxmoxSession *proxmox_session_new(ProxmoxAccount *account, HttpClient *http, Loop *loop,
                                    ProxmoxLoginDone done, void *data);
void proxmox_session_free(ProxmoxSession *session);

/* Whether a request may be sent now. If not, a login is under way. */
bool proxmox_session_prepare(ProxmoxSession *session);

/* The headers for a request, ending in NULL. The strings are borrowed. */
GPtrArray *proxmox_session_headers(const ProxmoxSession *session);

/* It changes with each ticket. */
unsigned proxmox_session_generation(const ProxmoxSession *session);

/* Reports a 401 for a request of that generation. Gives whether trying again may help. */
bool proxmox_session_was_refused(ProxmoxSession *session, unsigned generation);
