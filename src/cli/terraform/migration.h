/* Undoes what `guestip terraform use` of 0.1.0 did to a project. That release put a launcher into
 * the project's mirror, from which `init` copies it into a shared plugin cache. */
#pragma once

#include "cli/terraform/project.h"
#include "cli/terraform/upstream-provider.h"

/* Returns whether 0.1.0 had replaced that provider. */
bool migration_undo_old_release(const UpstreamProvider *upstream, TerraformProject *project);
