/* Encodes the parameters of requests to Proxmox's API, and decodes its replies. */
#pragma once

#include "hypervisors/proxmox/api/account.h"
#include "hypervisors/proxmox/api/requests.h"

/* Gives "a=1&b=2" for names and values in turn. parameters may be NULL. */
char *proxmox_encode_form(const char *const *parameters);

/* Makes a reply from the arguments of an HttpDone. take_row is as in ProxmoxRequest, and may be
 * NULL. */
ProxmoxReply *proxmox_read_reply(const ProxmoxAccount *account, const HttpResponse *response,
                                 const GError *error, JsonRowFunc take_row, void *row_data);

/* Makes a reply with a copy of the error, for a request that got no response. */
ProxmoxReply *proxmox_reply_new_failed(const GError *error);
