/* terraform.local/guestip/proxmox stands in front of the real Proxmox provider that the project
 * names as a second entry in required_providers, and that `init` has therefore installed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Gives the front's provider and the upstream_path's program. If the project has no upstream_path,
 * *path is NULL; that is an error only if the project has resources that need one. */
bool installed_upstream_find(const char **provider, char **path, GError **error);
