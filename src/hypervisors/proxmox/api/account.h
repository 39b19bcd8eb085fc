/* Where the API is and who we are to it, from the URI and the settings. */
#pragma once

#include "hypervisors/backend.h"

typedef struct {
    char *url;          /* ends in "/api2/json" */
    GPtrArray *headers; /* for every request: the token, and those for a proxy */
    char *name;         /* of the token or the user; no secret */
    char *password;     /* NULL with a token */
    GPtrArray *secrets; /* what must never be quoted, should a server echo it */
} Account;

/* What an Account's url would be. Fails with REASON_UNREACHABLE. */
char *account_api_url(const char *uri, const Settings *settings, GError **error);

/* Fails with REASON_UNREACHABLE for a bad URI, and REASON_DENIED for bad credentials or headers. */
Account *account_new(const char *uri, const Settings *settings, GError **error);
void account_free(Account *account);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Account, account_free)
