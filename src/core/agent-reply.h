/* The guest agent's answer to guest-network-get-interfaces, as an observation. */
#pragma once

#include "core/observation.h"
#include "util/json-input.h"

/* From the list itself. These fail with REASON_BAD_REPLY. */
Observation *agent_reply_read_interfaces(json_object *list, GError **error);

/* From a saved reply: the list, bare or as the agent, virsh, qm or Proxmox's API wraps it. */
Observation *agent_reply_read_saved(const void *data, size_t size, GError **error);
