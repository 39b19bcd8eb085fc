/* The resources of bpg/proxmox that the front serves, and the settings that they share. */
#pragma once

#include "terraform/providers/front/upstreams/proxmox-login.h"

extern const FrontedResource bpg_fronted_vm, bpg_fronted_container;

/* Tells whether the `ip_config` block of that NIC asks for an address of the family "ipv4" or
 * "ipv6". */
bool bpg_asks_for(const TfValue *state, size_t nic, const char *family);
/* Adds a condition for each family that bpg's own `wait_for_ip` block asks for, and sets *needed if
 * there is one. The block may be NULL. */
bool bpg_add_families(const TfValue *wait_for_ip, VmWait *wait, bool *needed, GError **error);
