/* Terragrunt runs Terraform in a working copy of a unit, under the unit's .terragrunt-cache. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether that folder is a unit, and not itself a working copy. */
bool terragrunt_is_unit(const char *folder);

/* The unit's working copies in which `init` has run. */
GStrv terragrunt_working_copies(const char *unit);

/* The unit of which that absolute path is a working copy, or NULL. */
char *terragrunt_unit_of(const char *folder);
