/* Reads what a guest's configuration, as the API gives it, says about its NICs and its agent. */
#pragma once

#include "core/observation.h"
#include "util/json-input.h"

/* Adds a NIC to the observation for each netN, with the static addresses that are declared for it:
 * in ipconfigN for a VM, and in netN itself for a container. */
void proxmox_config_read_nics(json_object *config, bool is_container, Observation *machine);

bool proxmox_config_enables_agent(json_object *config);

/* Gives an option as text, whether it was sent as a string or a number, or NULL if it is absent. */
const char *proxmox_config_value(json_object *config, const char *key);
