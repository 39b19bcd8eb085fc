/* Sends commands to a QEMU guest agent through the agent calls of Proxmox's API. */
#pragma once

#include "hypervisors/agent/agent.h"

extern const AgentTransport proxmox_transport;
