/* The folder into which `init` has unpacked one release of a provider, and its hashes as a lock
 * file has them. A hash covers the name and the bytes of every file. */
#pragma once

#include "cli/terraform/launcher.h"

/* An upstream program that has the launcher's own name gets this ending, to make room. */
#define RENAMED_SUFFIX "_upstream"

typedef struct {
    GTree *files; /* the upstream provider's, by their original paths, each with its SHA-256 */
    bool has_upstream;
    bool has_launcher;
    char *hash;          /* of the folder as it is */
    char *upstream_hash; /* of the folder as it was before a launcher was added */
} ProviderPackage;

/* A folder that is missing counts as empty. */
ProviderPackage *package_read(const char *folder, const UpstreamProvider *upstream, GError **error);
void package_free(ProviderPackage *package);

/* The hash that it would have with that launcher. A NULL package is an empty one. */
char *package_hash_with(const ProviderPackage *package, const UpstreamProvider *upstream,
                        const char *launcher);
