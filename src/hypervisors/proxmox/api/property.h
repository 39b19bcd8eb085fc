/* Proxmox's property strings, such as "virtio=BC:24:11:2E:06:6F,bridge=vmbr0,firewall=1". */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The N of a key, such as net5, that is the prefix and then N in its one spelling; else -1. */
int proxmox_key_number(const char *key, const char *prefix);

/* A table of values by key; empty if text is NULL. A part with no '=' is the value of default_key,
 * or is skipped if that is NULL. */
GHashTable *proxmox_properties_parse(const char *text, const char *default_key);

/* Any of Proxmox's spellings of a boolean; fallback for NULL or anything else. */
bool proxmox_boolean(const char *text, bool fallback);

/* The properties of a VM's or a container's netN, with "model" and "macaddr" under those keys
 * however they were written. */
GHashTable *proxmox_nic_parse(const char *text);

/* Whether a value of the agent option, which may be NULL, switches the agent on. */
bool proxmox_agent_is_enabled(const char *text);
