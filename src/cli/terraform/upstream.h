/* The providers that ours can stand in for. */
#pragma once

#include "cli/terraform/version.h"

#define N_PEERS 3
#define N_REGISTRIES 2

typedef struct {
    const char *source;   /* NAMESPACE/TYPE, in lower case */
    const char *type;     /* also the name of our provider */
    const char *newest;   /* what a project without a pin is taken to be written for */
    const char *from;     /* the first version that is served */
    const char *before;   /* the first that is not; NULL if there is none */
    const char *unserved; /* why not, and what to do */
} UpstreamProvider;

extern const UpstreamProvider peers[N_PEERS];

/* OpenTofu's and Terraform's. A source without a host means that of the program that reads it. */
extern const char *const registries[N_REGISTRIES];

/* The peer that a source such as "Telmate/proxmox" names, with a registry or without; or NULL. */
const UpstreamProvider *upstream_find(const char *source);

bool peer_serves(const UpstreamProvider *peer, const Version *version);
