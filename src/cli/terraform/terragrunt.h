/* Finds the folders in which Terragrunt runs Terraform. A unit is a folder with a
 * terragrunt.hcl. Terragrunt copies the unit's code into a working copy under the unit's
 * .terragrunt-cache, and the providers are installed there. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether that folder is a unit, and not itself a working copy. */
bool terragrunt_is_unit(const char *folder);

/* Returns the unit's working copies in which `init` has run. */
GStrv terragrunt_working_copies(const char *unit);

/* Returns the unit of which that absolute path is a working copy, or NULL if it is none. */
char *terragrunt_unit_of(const char *folder);
