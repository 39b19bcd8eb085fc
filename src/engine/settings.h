/* Making and changing a client's Settings, which hypervisors/backend.h defines.
 *
 * Settings are reference-counted, and are shared with the engine's thread. So once a wait has seen
 * them they must not change: the client changes a copy. */
#pragma once

#include "hypervisors/backend.h"

Settings *settings_new(void);
Settings *settings_copy(const Settings *settings);
Settings *settings_ref(Settings *settings);
void settings_unref(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_unref)

bool settings_equal(const Settings *a, const Settings *b);

/* Checks, cleans and stores a value. NULL or "" unsets it. Fails with USAGE_ERROR. */
bool settings_set(Settings *settings, GuestipSetting setting, const char *value, GError **error);

/* Reads the variables of Proxmox and vSphere tools, GUESTIP_URI and SSL_CERT_FILE. Fails with
 * USAGE_ERROR. */
bool settings_read_environment(Settings *settings, GError **error);
