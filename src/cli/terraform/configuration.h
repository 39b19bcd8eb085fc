/* What the project in the current folder, with all its modules, asks of the peers. */
#pragma once

#include "cli/terraform/problems.h"
#include "cli/terraform/upstream.h"

/* A block that a peer's schema governs. */
typedef struct {
    const char *kind; /* "provider", "resource", "data", "ephemeral" or "action" */
    const char *type; /* such as "libvirt_domain"; of a provider, its local name */
    const Node *body;
} Block;

typedef struct {
    const Node *declaration; /* the first in required_providers; NULL if the peer is not used */
    GPtrArray *pins;         /* of Node: each version constraint */
    GArray *blocks;          /* of Block */
} Demand;

typedef struct {
    GPtrArray *files;        /* of Node; they own every Node that is named here */
    Demand demands[N_PEERS]; /* in the order of peers[] */
    const Node *backend;     /* the root module's, keyed by its type or "cloud"; or NULL */
} Project;

/* Refuses what cannot be read, and goes on. */
Project *project_load(Problems *problems);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/* Terraform's working data: ".terraform", or what TF_DATA_DIR says. */
const char *project_data_folder(void);
