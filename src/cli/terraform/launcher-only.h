/* Lets guestip's own provider run where the upstream provider was never installed.
 *
 * `init` asks for a provider's versions even if it is installed, and fails offline. So the version
 * is listed in the project's mirror, but for a platform that does not exist. `init` then keeps the
 * installed launcher, and can never copy it into a plugin cache under the upstream provider's name.
 *
 *   terraform.d/plugins/ADDRESS/VERSION/guestip_use   a link to the folder below. In another clone
 *                                                     it leads nowhere, and `init` ignores it
 *   .terraform/guestip/saved/ADDRESS/lock-entry       the entry that there was; empty if none
 */
#pragma once

#include "cli/terraform/override.h"

/* The hash of a package that has nothing but the launcher for guestip's own provider. */
char *launcher_only_hash(const UpstreamProvider *upstream);

/* Whether that is the only hash in the lock entry, so that the upstream provider is not accepted.
 */
bool launcher_only_has_only_hash(const Override *override, const LockFile *lock);

void launcher_only_apply(const Override *override, TerraformProject *project);
void launcher_only_undo(const Override *override, TerraformProject *project);

/* Takes the provider's versions out of the mirror, apart from kept_version if that is not NULL. */
void launcher_only_remove_from_mirror(const Override *override, const char *kept_version,
                                      TerraformProject *project);
