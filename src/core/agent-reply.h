/* Reads the QEMU guest agent's answer to guest-network-get-interfaces. Both functions fail with
 * REASON_BAD_REPLY. An address that cannot be parsed is passed over, and is no error. */
#pragma once

#include "core/observation.h"
#include "util/json-input.h"

/* Reads the list of interfaces, once the caller has taken it out of the reply. */
Observation *agent_reply_read_interfaces(json_object *list, GError **error);

/* Reads a reply that a user has saved. The list may stand alone, or be wrapped as the agent, virsh,
 * qm or Proxmox's API wraps it. */
Observation *agent_reply_read_saved(const void *data, size_t size, GError **error);
