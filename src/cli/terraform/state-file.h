/* The states that lie in the project's folder. */
#pragma once

#include "cli/terraform/configuration.h"
#include "cli/terraform/provider-program.h"

/* Reads those of all workspaces. Warns of any that is remote, encrypted or damaged. */
GPtrArray *states_load(const Project *project);

/* Refuses each of the peer's resources that our provider, whose schema this is, could not load. */
void states_check(const GPtrArray *states, const UpstreamProvider *peer, json_object *schema,
                  Problems *problems);
