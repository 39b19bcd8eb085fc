/* Lets guestip's own provider run where the upstream provider was never installed, from a package
 * that holds only the launcher.
 *
 * `init` asks the registry for a provider's versions even if it is installed, and so fails offline.
 * To prevent that, the version is listed in the project's mirror, but for a platform that does not
 * exist. `init` then keeps the installed launcher, and can never copy it into a plugin cache under
 * the upstream provider's name. These files are made:
 *
 *   terraform.d/plugins/ADDRESS/VERSION/guestip_use   a link to the folder below. In another clone
 *                                                     it leads nowhere, and `init` ignores it
 *   .terraform/guestip/saved/ADDRESS/lock-entry       the entry that there was; empty if none
 */
#pragma once

#include "cli/terraform/override.h"

/* Returns the hash of a package that holds nothing but the launcher for guestip's own provider. */
char *launcher_only_hash(const UpstreamProvider *upstream);

/* Whether the lock file's entry has only that hash, so that Terraform would refuse the upstream
 * provider's own package. */
bool launcher_only_has_only_hash(const Override *override, const LockFile *lock);

/* Saves the provider's lock entry, locks the version of the override, and lists that version in
 * the project's mirror. */
void launcher_only_apply(const Override *override, TerraformProject *project);

/* Reverses launcher_only_apply(). An entry that has since got other hashes stays. */
void launcher_only_undo(const Override *override, TerraformProject *project);

/* Takes the provider's versions out of the mirror, apart from kept_version if that is not NULL. */
void launcher_only_remove_from_mirror(const Override *override, const char *kept_version,
                                      TerraformProject *project);
