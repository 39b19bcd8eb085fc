/* The front: a provider that starts the user's real one, the upstream provider, and passes
 * Terraform's calls on to it. To its VM resources it adds guestip's rules, results and wait. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Serves until Terraform has gone. provider is "bpg", "telmate", "libvirt" or "vsphere". */
bool front_run(const char *provider, const char *upstream_path, GError **error);
