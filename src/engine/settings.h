/* Shared snapshots of a client's settings. One that a wait has seen never changes. */
#pragma once

#include "hypervisors/backend.h"

Settings *settings_new(void);
Settings *settings_copy(const Settings *settings);
Settings *settings_ref(Settings *settings);
void settings_unref(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_unref)

bool settings_equal(const Settings *a, const Settings *b);

/* These fail with USAGE_ERROR. */
bool settings_set(Settings *settings, GuestipSetting setting, const char *value, GError **error);
bool settings_read_environment(Settings *settings, GError **error);
