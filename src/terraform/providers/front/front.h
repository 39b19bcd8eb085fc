/* The front is a Terraform provider that stands in front of the user's real one, such as
 * bpg/proxmox, which we call the upstream provider. The front starts that provider and passes
 * Terraform's calls on to it. To its VM resources it adds guestip's rules and results, and it
 * replaces the upstream provider's wait for an address with guestip's. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Starts the upstream provider's program, and serves until Terraform has gone. The name says which
 * provider that is: "bpg", "telmate", "libvirt" or "vsphere". */
bool front_run(const char *name, const char *upstream_path, GError **error);

/* Describes what the front adds to each upstream provider, for the reference pages. The JSON is an
 * object with `name`, `doc` and `upstreams`. Each of the upstreams has `name`, `source`, `doc`,
 * `attributes` and `resources`, in the format of plugin/describe.h. A resource also has the lists
 * `outputs` and `unrelated_to_addresses` of its FrontedResource. The caller frees it. */
char *front_to_json(void);
