/* The API's wire format: forms going out, replies coming in. */
#pragma once

#include "hypervisors/proxmox/api/account.h"
#include "hypervisors/proxmox/api/requests.h"

/* "a=1&b=2", from names and values in turn; parameters may be NULL. */
char *proxmox_encode_form(const char *const *parameters);

/* From what an HttpDone was given. take_row may be NULL: see JsonOptions. */
ProxmoxReply *proxmox_read_reply(const ProxmoxAccount *account, const HttpResponse *response,
                                 const GError *error, JsonRowFunc take_row, void *row_data);

/* A reply that is nothing but a copy of error. */
ProxmoxReply *proxmox_reply_new_failed(const GError *error);
