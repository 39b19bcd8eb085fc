/* What the project in the current folder, with all its modules, asks of the upstream providers. */
#pragma once

#include "cli/terraform/problems.h"
#include "cli/terraform/upstream-provider.h"

/* A block that an upstream provider's schema governs. */
typedef struct {
    const char *kind; /* "provider", "resource", "data", "ephemeral" or "action" */
    const char *type; /* such as "libvirt_domain"; of a provider, its local name */
    const HclNode *body;
} ConfigurationBlock;

typedef struct {
    const HclNode *declaration; /* the first in required_providers; NULL if it is not used */
    GPtrArray *pins;            /* of HclNode: each version constraint */
    GArray *blocks;             /* of ConfigurationBlock */
} ProviderUsage;

typedef struct {
    GPtrArray *files;                  /* of HclNode; they own every HclNode that is named here */
    ProviderUsage usages[N_UPSTREAMS]; /* in the order of upstream_providers[] */
    const HclNode *backend; /* the root module's, keyed by its type or "cloud"; or NULL */
} Configuration;

/* Refuses what cannot be read, and goes on. */
Configuration *configuration_load(Problems *problems);
void configuration_free(Configuration *configuration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Configuration, configuration_free)

/* Whether the current folder has a file that Terraform or OpenTofu would read. */
bool configuration_exists(void);
