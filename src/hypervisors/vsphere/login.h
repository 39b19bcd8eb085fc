/* Where a vSphere server is and who we are to it, from the URI and the settings. */
#pragma once

#include "hypervisors/backend.h"

/* Where calls for that URI go. Fails with REASON_UNREACHABLE. */
char *vsphere_url(const char *uri, const Settings *settings, GError **error);

/* The user and the password for that URI, borrowed from settings. Fails with REASON_DENIED. */
bool vsphere_choose_login(const char *uri, const Settings *settings, Credentials *login,
                          GError **error);
