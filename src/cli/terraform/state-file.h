/* Checks the state files in the project's folder against the schema of guestip's own provider. */
#pragma once

#include "cli/terraform/configuration.h"
#include "util/json-input.h"

/* Refuses each resource of the upstream provider that guestip's own provider, whose schema this is,
 * could not load. It reads the states of all workspaces, and warns of any that it cannot check
 * because it is remote, encrypted or damaged. */
void state_files_check(const Configuration *configuration, const UpstreamProvider *upstream,
                       json_object *schema, Problems *problems);
