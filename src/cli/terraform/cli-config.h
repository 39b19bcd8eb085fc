/* Checks the user's CLI configuration, such as ~/.terraformrc, for settings that would keep
 * Terraform from starting guestip's launchers. */
#pragma once

#include "cli/terraform/override.h"

/* `overrides` holds the Overrides that are planned. This refuses dev_overrides for any of their
 * providers, which would bypass the launcher. It warns of a provider_installation block that
 * would hide the project's mirror from `init`, if that mirror is needed. */
void cli_config_check(const GPtrArray *overrides, Problems *problems);
