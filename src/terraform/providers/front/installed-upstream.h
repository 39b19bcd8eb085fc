/* Finds the upstream provider for a project whose source is terraform.local/guestip/proxmox. Such a
 * project names the real Proxmox provider as a second entry in required_providers, so `init` has
 * installed that one too. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets *name to "bpg" or "telmate", and *path to that provider's program, which the caller frees.
 * If neither is installed, *path is NULL. That is an error only if the project has resources that
 * only bpg/proxmox provides. */
bool installed_upstream_find(const char **name, char **path, GError **error);
