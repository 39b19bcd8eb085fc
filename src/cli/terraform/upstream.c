/* The providers that ours can stand in for. */
#include "cli/terraform/upstream.h"

const UpstreamProvider peers[N_PEERS] = {
    {
        .source = "dmacvicar/libvirt",
        .type = "libvirt",
        .newest = "0.8.3",
        .from = "0.0.0",
        .before = "0.9.0-0",
        .unserved = "0.9 has other schemas, and guestip follows 0.8. Use guestip_wait beside it",
    },
    {
        .source = "bpg/proxmox",
        .type = "proxmox",
        .newest = "0.111.1",
        .from = "0.0.0",
    },
    {
        .source = "telmate/proxmox",
        .type = "proxmox",
        .newest = "2.9.14", /* 3.x has only release candidates, which need an exact pin */
        .from = "3.0.0-0",
        .unserved = "guestip follows 3.x, which removes disks that 2.x lets you leave undeclared. "
                    "Move the project to 3.0.2-rc09 first",
    },
};

const char *const registries[N_REGISTRIES] = { "registry.opentofu.org", "registry.terraform.io" };

const UpstreamProvider *upstream_find(const char *source)
{
    for (const UpstreamProvider *peer = peers; source && peer < peers + N_PEERS; peer++) {
        if (g_ascii_strcasecmp(source, peer->source) == 0)
            return peer;
        for (size_t i = 0; i < N_REGISTRIES; i++) {
            g_autofree char *address = g_build_filename(registries[i], peer->source, NULL);
            if (g_ascii_strcasecmp(source, address) == 0)
                return peer;
        }
    }
    return NULL;
}

bool peer_serves(const UpstreamProvider *peer, const Version *version)
{
    Version limit;
    if (version_parse(peer->from, &limit) && version_compare(version, &limit) < 0)
        return false;
    return !version_parse(peer->before, &limit) || version_compare(version, &limit) < 0;
}
