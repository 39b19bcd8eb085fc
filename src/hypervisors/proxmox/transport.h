/* Carries the guest agent's commands over Proxmox's agent calls. */
#pragma once

#include "hypervisors/agent/agent.h"

extern const AgentTransport proxmox_transport;
