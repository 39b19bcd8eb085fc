/* Chooses the server and the credentials for a vsphere:// URI, from the client's settings and the
 * VSPHERE_* and GOVC_* variables. */
#pragma once

#include "hypervisors/backend.h"

/* Gives the URL of the API, such as "https://vcenter.lan:443/sdk". Fails with
 * REASON_UNREACHABLE. */
char *vsphere_url(const char *uri, const Settings *settings, GError **error);

/* Sets the user and the password for that URI, which it borrows from settings. Fails with
 * REASON_DENIED. */
bool vsphere_choose_login(const char *uri, const Settings *settings, Credentials *login,
                          GError **error);
