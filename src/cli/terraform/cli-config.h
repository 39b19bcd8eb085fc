/* The user's own settings for tofu and terraform, where they bear on which provider runs. */
#pragma once

#include "cli/terraform/override.h"

/* Refuses those that would keep these Overrides from running, and warns of those that would make
 * `init` ignore them. */
void cli_config_check(const GPtrArray *overrides, Problems *problems);
