/* What a domain's XML says about its network cards and its agent. */
#pragma once

#include "util/mac.h"

#include <glib.h>

typedef enum {
    ATTACHMENT_BRIDGE,   /* a tap on a bridge of the host, as on libvirt's own networks */
    ATTACHMENT_ETHERNET, /* a device that someone else connects */
    ATTACHMENT_MACVTAP,
    ATTACHMENT_USER_NAT,
    ATTACHMENT_OTHER, /* passed through, vhost-user, a socket: the host sees none of its frames */
} Attachment;

typedef struct {
    int index;
    Mac mac;
    Attachment attachment;
    bool is_macvtap_bridge; /* macvtap in the mode that passes frames between a card's guests */
    bool is_virtio;
    bool link_down;
    GArray *forwards; /* of PortForward */

    /* Each may be NULL. */
    char *network;
    char *bridge;
    char *device; /* its end on the host, such as vnet0 */
} DomainNic;

typedef enum {
    AGENT_CHANNEL_UNKNOWN, /* not a QEMU domain: only asking tells */
    AGENT_CHANNEL_ABSENT,
    AGENT_CHANNEL_UNUSABLE, /* libvirt reaches an agent only through a unix socket */
    AGENT_CHANNEL_DISCONNECTED,
    AGENT_CHANNEL_CONNECTED,
} AgentChannelState;

/* Counted, and unchanging once shared. */
typedef struct {
    char *name;
    GArray *nics; /* of DomainNic */
    AgentChannelState channel;

    /* Its balloon driver reports only once, as it loads, so that the report dates the boot. */
    bool balloon_dates_boot;
} DomainDef;

/* Fails with REASON_BAD_REPLY. */
DomainDef *libvirt_domain_parse(const char *xml, GError **error);
DomainDef *libvirt_domain_ref(DomainDef *domain);
void libvirt_domain_unref(DomainDef *domain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DomainDef, libvirt_domain_unref)

bool libvirt_domain_same_devices(const DomainDef *a, const DomainDef *b);

/* NULL if no NIC has that MAC. */
const DomainNic *libvirt_domain_find_nic(const DomainDef *domain, const Mac *mac);

static inline const DomainNic *libvirt_domain_nic(const DomainDef *domain, unsigned position)
{
    return &g_array_index(domain->nics, DomainNic, position);
}
