/* Chooses the server and the credentials for a proxmox:// URI, from the client's settings and the
 * PROXMOX_VE_* and PM_* variables. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/proxmox/api/requests.h"

/* Gives the URL of the API that the URI leads to, or NULL if the URI is unusable. */
char *proxmox_choose_url(const char *uri, const Settings *settings);

/* Makes an API client for that server, without making contact. Fails with REASON_UNREACHABLE for a
 * bad URI, and with REASON_DENIED if there are no usable credentials for the server. */
ProxmoxApi *proxmox_choose_api(const Endpoint *endpoint, GError **error);
