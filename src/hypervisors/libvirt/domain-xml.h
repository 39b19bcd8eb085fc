/* Reads from a domain's XML what guestip needs to know of its NICs, its agent and its balloon. */
#pragma once

#include "util/mac.h"

#include <glib.h>

/* How a NIC is connected on the host's side. */
typedef enum {
    ATTACHMENT_BRIDGE,   /* a tap on a bridge of the host, as on libvirt's own networks */
    ATTACHMENT_ETHERNET, /* a device that another program has made and connects */
    ATTACHMENT_MACVTAP,
    ATTACHMENT_USER_NAT,
    ATTACHMENT_OTHER, /* such as PCI or vhost-user, of which the host sees no frames */
} Attachment;

typedef struct {
    int index; /* its place among the XML's interfaces, from 0 */
    Mac mac;
    Attachment attachment;
    bool is_macvtap_bridge; /* macvtap with mode='bridge' */
    bool is_virtio;
    bool link_down;
    GArray *forwards; /* of PortForward */

    /* These names may each be NULL. */
    char *network;
    char *bridge;
    char *device; /* its end on the host, such as vnet0 */
} DomainNic;

/* The state of the virtio channel through which libvirt talks to the guest agent. */
typedef enum {
    AGENT_CHANNEL_UNKNOWN, /* not a QEMU domain, so only a call to the agent can tell */
    AGENT_CHANNEL_ABSENT,
    AGENT_CHANNEL_UNUSABLE, /* libvirt reaches an agent only through a unix socket */
    AGENT_CHANNEL_DISCONNECTED,
    AGENT_CHANNEL_CONNECTED,
} AgentChannelState;

/* It is reference-counted and never changes, so threads can share it. */
typedef struct {
    char *name;
    GArray *nics; /* of DomainNic */
    AgentChannelState channel;

    /* Whether the balloon driver reports only once, as it loads, so that the time of its report
     * tells when the guest booted. That is not so if the XML has <stats period>. */
    bool balloon_dates_boot;
} DomainDef;

/* Fails with REASON_BAD_REPLY. */
DomainDef *libvirt_domain_parse(const char *xml, GError **error);
DomainDef *libvirt_domain_ref(DomainDef *domain);
void libvirt_domain_unref(DomainDef *domain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DomainDef, libvirt_domain_unref)

/* Whether the two have the same NICs on the same devices, and their agent channels the same
 * state. */
bool libvirt_domain_same_devices(const DomainDef *a, const DomainDef *b);

/* Gives the first NIC with that MAC, or NULL. */
const DomainNic *libvirt_domain_find_nic(const DomainDef *domain, const Mac *mac);

static inline const DomainNic *libvirt_domain_nic(const DomainDef *domain, unsigned position)
{
    return &g_array_index(domain->nics, DomainNic, position);
}
