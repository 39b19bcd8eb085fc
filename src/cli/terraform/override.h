/* Makes Terraform start guestip for one release of an upstream provider, by adding a launcher to
 * the installed package and the new hash to the lock file.
 *
 *   .terraform/providers/ADDRESS/VERSION/PLATFORM       the package
 *   .terraform/guestip/saved/ADDRESS/VERSION/PLATFORM   the symbolic link that stood there, if the
 *                                                       package came from a cache or a mirror
 */
#pragma once

#include "cli/terraform/package.h"
#include "cli/terraform/project.h"

/* One release of an upstream provider in this project, and what its launcher is to start. */
typedef struct {
    const UpstreamProvider *upstream;
    char *address; /* HOST/NAMESPACE/TYPE */
    char *version;
    bool is_own; /* guestip's own provider runs, rather than the front */
    char *folder;
    char *saved_folder;       /* .terraform/guestip/saved/ADDRESS */
    ProviderPackage *package; /* the package as it was before any change */
} Override;

/* Reads the package, but changes nothing. Returns NULL if the address is not an upstream
 * provider's. It also returns NULL, and adds a refusal, if the lock entry is malformed or the
 * package cannot be read. */
Override *override_new(TerraformProject *project, const char *address, const char *version);
void override_free(Override *override);

/* Whether the upstream provider is installed, with the bytes that the lock file names. */
bool override_has_upstream(const Override *override, const TerraformProject *project);

/* Whether Terraform would now start our launcher. */
bool override_is_applied(const Override *override, const TerraformProject *project);

/* Adds the launcher, and the package's new hash. If the upstream provider is not installed, the
 * package gets only the launcher: see launcher-only.h. */
void override_apply(const Override *override, TerraformProject *project);

/* Reverses override_apply(), and leaves alone a package that has no launcher. */
void override_undo(const Override *override, TerraformProject *project);

/* This machine's name among Terraform's platforms, such as "linux_amd64". */
extern const char native_platform[];
