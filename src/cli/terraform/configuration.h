/* What the project in the current folder, with all its modules, asks of the upstream providers. */
#pragma once

#include "cli/terraform/problems.h"
#include "cli/terraform/upstream-provider.h"

/* A block that an upstream provider's schema governs. */
typedef struct {
    const char *kind; /* "provider", "resource", "data", "ephemeral" or "action" */
    const char *type; /* such as "libvirt_domain"; of a provider, its local name */
    const Node *body;
} Block;

typedef struct {
    const Node *declaration; /* the first in required_providers; NULL if it is not used */
    GPtrArray *pins;         /* of Node: each version constraint */
    GArray *blocks;          /* of Block */
} Demand;

typedef struct {
    GPtrArray *files;            /* of Node; they own every Node that is named here */
    Demand demands[N_UPSTREAMS]; /* in the order of upstreams[] */
    const Node *backend;         /* the root module's, keyed by its type or "cloud"; or NULL */
} Configuration;

/* Refuses what cannot be read, and goes on. */
Configuration *configuration_load(Problems *problems);
void configuration_free(Configuration *configuration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Configuration, configuration_free)

/* Whether the current folder has a file that Terraform or OpenTofu would read. */
bool configuration_exists(void);
