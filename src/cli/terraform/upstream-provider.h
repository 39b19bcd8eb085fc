/* The table of upstream providers. These are the providers, made by others, that guestip can
 * stand in front of or replace with its own. */
#pragma once

#include "cli/terraform/version.h"

#define N_UPSTREAMS 5
#define N_REGISTRIES 2

typedef struct {
    const char *source; /* NAMESPACE/TYPE, in lower case */
    const char *type;
    const char *front; /* the argument by which a launcher names it to the front */

    /* These are set only if guestip has a provider of its own with the same resources. */
    const char *own_provider;
    const char *own_version; /* the release whose schema ours has */
    const char *own_before;  /* ours replaces the releases before this; NULL if none */
} UpstreamProvider;

extern const UpstreamProvider upstream_providers[N_UPSTREAMS];

/* The hosts of OpenTofu's and Terraform's registries. A source without a host means the registry
 * of the program that reads it. */
extern const char *const upstream_registries[N_REGISTRIES];

/* Returns the provider that a source such as "Telmate/proxmox" names, with or without a host in
 * front. Returns NULL for any other source, and for NULL. */
const UpstreamProvider *upstream_find(const char *source);

/* Whether guestip's own provider runs in place of that release, rather than the front. */
bool upstream_is_replaced(const UpstreamProvider *upstream, const char *version);
