/* A package is the folder into which `init` has unpacked one release of a provider. This reads
 * one, and computes its hash as a lock file has it. The hash covers the name and the bytes of
 * every file, so adding a launcher changes it. */
#pragma once

#include "cli/terraform/launcher.h"

/* If the upstream program has the same name as the launcher, it is renamed with this ending. */
#define RENAMED_SUFFIX "_upstream"

typedef struct {
    GTree *files; /* maps the original path of each upstream file to its SHA-256 */
    bool has_upstream;
    bool has_launcher;
    char *hash;          /* of the folder as it is */
    char *upstream_hash; /* of the folder as it was before a launcher was added */
} ProviderPackage;

/* Reads and hashes every file in the folder. A folder that is missing counts as empty. */
ProviderPackage *package_read(const char *folder, const UpstreamProvider *upstream, GError **error);
void package_free(ProviderPackage *package);

/* Returns the hash that the package would have with a launcher of that text. A NULL package is
 * an empty one. */
char *package_hash_with(const ProviderPackage *package, const UpstreamProvider *upstream,
                        const char *launcher);
