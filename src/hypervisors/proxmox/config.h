/* What a guest's config says of its NICs and its agent. */
#pragma once

#include "core/observation.h"
#include "util/json-input.h"

/* Adds the NICs, with their declared addresses, to an observation of the machine. */
void config_read_nics(json_object *config, bool is_container, Observation *machine);

bool config_enables_agent(json_object *config);

/* A member as text, whether it was sent as a string or as a number; NULL if absent. */
const char *config_value(json_object *config, const char *key);
