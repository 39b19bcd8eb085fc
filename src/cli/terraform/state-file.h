/* The states that lie in the project's folder. */
#pragma once

#include "cli/terraform/configuration.h"
#include "cli/terraform/provider-program.h"

/* Reads those of all workspaces. Warns of any that is remote, encrypted or damaged. */
GPtrArray *states_load(const Configuration *configuration, Problems *problems);

/* Refuses each of the upstream provider's resources that our provider, whose schema this is, could
 * not load. */
void states_check(const GPtrArray *states, const UpstreamProvider *upstream, json_object *schema,
                  Problems *problems);
