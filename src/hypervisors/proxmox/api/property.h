/* Parses the property strings in a guest's configuration, such as
 * "virtio=BC:24:11:2E:06:6F,bridge=vmbr0,firewall=1". */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Gives 5 for the key "net5" and the prefix "net". It gives -1 for any key that is not the prefix
 * followed by a plain number, such as "net05". */
int proxmox_key_number(const char *key, const char *prefix);

/* Gives a table of the values by key, which is empty if text is NULL. A part with no '=' is the
 * value of default_key, or is skipped if that is NULL. */
GHashTable *proxmox_properties_parse(const char *text, const char *default_key);

/* Reads any of Proxmox's spellings of a boolean, and gives fallback for NULL or any other text. */
bool proxmox_boolean(const char *text, bool fallback);

/* Parses the netN option of a VM or a container. The table has the keys "model" and "macaddr", even
 * if the text says "virtio=MAC" or "hwaddr=MAC". */
GHashTable *proxmox_nic_parse(const char *text);

/* Whether a value of the agent option, which may be NULL, switches the agent on. */
bool proxmox_agent_is_enabled(const char *text);
