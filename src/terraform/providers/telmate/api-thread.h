/* Runs a client of Proxmox's API on a thread of its own, so that the provider's handlers, which run
 * on several threads and may block, share one login and one queue of requests for each node.
 *
 * The waits for addresses do not come through here. They go through guestip.h, whose client logs in
 * and paces its requests by itself. */
#pragma once

#include "hypervisors/proxmox/api/requests.h"

typedef struct ApiThread ApiThread;

/* Takes over the account, even on failure, and copies trust. It makes no contact with the server,
 * and fails only if descriptors or threads have run out. */
ApiThread *api_thread_new(ProxmoxAccount *account, const HttpTrust *trust, GError **error);

/* No request may be under way. */
void api_thread_free(ApiThread *thread);

/* Sends a request from any other thread, and blocks until its reply has come. */
ProxmoxReply *api_thread_send(ApiThread *thread, const ProxmoxRequest *request);
