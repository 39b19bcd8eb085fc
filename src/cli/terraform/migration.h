/* Moves a project on from the way that `guestip terraform use` worked in release 0.1.0. That
 * release put a launcher into the project's mirror, from where `init` could copy it into a
 * plugin cache that other projects share. */
#pragma once

#include "cli/terraform/project.h"
#include "cli/terraform/upstream-provider.h"

/* Removes what 0.1.0 added for that provider, and restores what it replaced. Returns whether
 * 0.1.0 had replaced the provider. */
bool migration_undo_old_release(const UpstreamProvider *upstream, TerraformProject *project);
