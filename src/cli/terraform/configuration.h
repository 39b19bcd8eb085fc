/* Reads the .tf files of the project in the current folder and of all its modules, and collects
 * how they use each upstream provider. */
#pragma once

#include "cli/terraform/problems.h"
#include "cli/terraform/upstream-provider.h"

/* A block whose contents an upstream provider's schema defines. */
typedef struct {
    const char *kind; /* "provider", "resource", "data", "ephemeral" or "action" */
    const char *type; /* such as "libvirt_domain"; for a provider block, its local name */
    const HclNode *body;
} ConfigurationBlock;

/* How the whole configuration uses one upstream provider. */
typedef struct {
    const HclNode *declaration; /* its first entry in required_providers; NULL if there is none */
    GPtrArray *pins;            /* of HclNode: each version constraint */
    GArray *blocks;             /* of ConfigurationBlock */
} ProviderUsage;

typedef struct {
    GPtrArray *files;                  /* of HclNode; these trees own all the nodes */
    ProviderUsage usages[N_UPSTREAMS]; /* in the order of upstream_providers[] */
    const HclNode *backend; /* the root module's, with its type or "cloud" as key; or NULL */
} Configuration;

/* Adds a refusal for each file or module that cannot be read, and goes on with the rest. */
Configuration *configuration_load(Problems *problems);
void configuration_free(Configuration *configuration);

/* Whether the current folder has a file that Terraform or OpenTofu would read. */
bool configuration_exists(void);
