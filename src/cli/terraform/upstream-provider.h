/* The providers, made by others, that guestip can stand in front of or replace. */
#pragma once

#include "cli/terraform/version.h"

#define N_UPSTREAMS 5
#define N_REGISTRIES 2

typedef struct {
    const char *source; /* NAMESPACE/TYPE, in lower case */
    const char *type;
    const char *front; /* the front's name for it */

    /* Set only where guestip has a provider of its own with the same resources. */
    const char *own_provider;
    const char *own_version; /* the release whose schema ours has */
    const char *own_before;  /* ours replaces all earlier releases; NULL if it is no default */
} UpstreamProvider;

extern const UpstreamProvider upstream_providers[N_UPSTREAMS];

/* OpenTofu's and Terraform's. A source without a host means that of the program that reads it. */
extern const char *const upstream_registries[N_REGISTRIES];

/* The provider that a source such as "Telmate/proxmox" names, with a host or without; or NULL. */
const UpstreamProvider *upstream_find(const char *source);

/* Whether guestip's own provider runs in place of that release, rather than the front. */
bool upstream_is_replaced(const UpstreamProvider *upstream, const char *version);
