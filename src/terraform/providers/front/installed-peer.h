/* terraform.local/guestip/proxmox stands in front of the real Proxmox provider that the project
 * names as a second entry in required_providers, and that `init` has therefore installed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Gives the front's kind and the peer's program. If the project has no peer, *path is NULL; that
 * is an error only if the project has resources that need one. */
bool installed_peer_find(const char **kind, char **path, GError **error);
