/* The providers, made by others, that guestip can stand in front of or replace. */
#include "cli/terraform/upstream-provider.h"

#include <string.h>

const UpstreamProvider upstream_providers[N_UPSTREAMS] = {
    { .source = "bpg/proxmox", .type = "proxmox", .front = "bpg" },
    {
        .source = "telmate/proxmox",
        .type = "proxmox",
        .front = "telmate",
        .own_provider = "telmate",
        .own_version = "3.0.2-rc09",
    },
    {
        .source = "dmacvicar/libvirt",
        .type = "libvirt",
        .front = "libvirt",
        .own_provider = "libvirt",
        .own_version = "0.8.3",
        .own_before = "0.9.0-0",
    },
    { .source = "vmware/vsphere", .type = "vsphere", .front = "vsphere" },
    { .source = "hashicorp/vsphere", .type = "vsphere", .front = "vsphere" },
};

const char *const upstream_registries[N_REGISTRIES] = { "registry.opentofu.org",
                                                        "registry.terraform.io" };

const UpstreamProvider *upstream_find(const char *source)
{
    if (!source)
        return NULL;

    const char *first_slash = strchr(source, '/');
    const char *name = first_slash != strrchr(source, '/') ? first_slash + 1 : source;
    for (size_t i = 0; i < N_UPSTREAMS; i++) {
        if (g_ascii_strcasecmp(name, upstream_providers[i].source) == 0)
            return &upstream_providers[i];
    }
    return NULL;
}

bool upstream_is_replaced(const UpstreamProvider *upstream, const char *version)
{
    ProviderVersion release;
    ProviderVersion limit;
    return version_parse(upstream->own_before, &limit) && version_parse(version, &release) &&
           version_compare(&release, &limit) < 0;
}
