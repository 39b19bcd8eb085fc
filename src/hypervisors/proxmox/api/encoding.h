/* The API's wire format: forms going out, replies coming in. */
#pragma once

#include "hypervisors/proxmox/api/account.h"
#include "hypervisors/proxmox/api/requests.h"

/* "a=1&b=2", from names and values in turn; parameters may be NULL. */
char *wire_encode_form(const char *const *parameters);

/* From what an HttpDone was given. take_row may be NULL: see JsonOptions. */
ProxmoxReply *wire_read_reply(const Account *account, const HttpResponse *response,
                              const GError *error, JsonRowFunc take_row, void *row_data);

/* A reply that is nothing but a copy of error. */
ProxmoxReply *wire_failed_reply(const GError *error);
