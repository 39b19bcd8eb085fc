/* The ways to ask one libvirt host's guests for an address, and the choice between them. */
#include "hypervisors/libvirt/asker.h"

#include "hypervisors/libvirt/connect/uri.h"
#include "wire/datagram-asker.h"
#include "wire/frame-asker.h"

#include <net/if.h>

struct LibvirtAsker {
    const Endpoint *endpoint;
    RemoteListener listener;

    FrameAsker *frames;
    DatagramAsker *datagrams;
    RemoteAsker *remote; /* NULL until wanted */
};

LibvirtAsker *libvirt_asker_new(const Endpoint *endpoint, Workers *workers,
                                const RemoteListener *listener)
{
    LibvirtAsker *asker = g_new(LibvirtAsker, 1);

    *asker = (LibvirtAsker){
        endpoint,
        *listener,
        .frames = frame_asker_new(endpoint->loop, workers, listener->on_answer, listener->data),
        .datagrams = datagram_asker_new(endpoint->loop, listener->on_answer, listener->data),
    };
    return asker;
}

void libvirt_asker_free(LibvirtAsker *asker)
{
    frame_asker_free(asker->frames);
    datagram_asker_free(asker->datagrams);
    g_clear_pointer(&asker->remote, libvirt_remote_asker_free);
    g_free(asker);
}

/* libvirt forgets a URI's parameters once it has used them, so the given one is preferred. */
static char **ssh_command(const Endpoint *endpoint, const LibvirtHostInfo *host_info)
{
    char **command =
        libvirt_uri_ssh_command(endpoint->uri ? endpoint->uri : g_getenv("LIBVIRT_DEFAULT_URI"));
    g_autofree char *resolved = g_strconcat("qemu+ssh://", host_info->jump_host, NULL);

    return command ? command : libvirt_uri_ssh_command(resolved);
}

RemoteAsker *libvirt_asker_remote(LibvirtAsker *asker, const LibvirtHostInfo *host_info)
{
    char **ssh =
        host_info->jump_host && !asker->remote ? ssh_command(asker->endpoint, host_info) : NULL;

    if (ssh)
        asker->remote = libvirt_remote_asker_new(asker->endpoint->loop, ssh, &asker->listener);
    return asker->remote;
}

static int index_of(const char *device)
{
    return device ? (int)if_nametoindex(device) : 0;
}

/* A frame that is sent on a macvtap device leaves the host, unless it is in bridge mode. Such a
 * device has the guest's own MAC, which gives it away where the domain calls it "ethernet". */
static bool takes_frames(const DomainNic *nic, int device_index)
{
    Mac mac;

    if (device_index == 0)
        return false;
    if (nic->attachment == ATTACHMENT_ETHERNET)
        return netlink_find_device_mac(device_index, &mac) && !mac_equal(&mac, &nic->mac);
    return nic->attachment == ATTACHMENT_BRIDGE || nic->is_macvtap_bridge;
}

static AskedBy ask_by_frame(const LibvirtAsker *asker, const Question *question, int device_index,
                            const VlanTags *tags, const DirectRoute *own_link)
{
    QuestionSender own;
    const bool has_own = own_link && own_link->has_source && tags->size == 0 &&
                         netlink_find_device_mac(own_link->device_index, &own.mac);

    if (has_own)
        own.address = own_link->source;
    return frame_asker_ask(asker->frames, question, device_index, tags, has_own ? &own : NULL);
}

/* The host may talk to the guest through another device, such as a VLAN of its bridge. */
static bool is_known_on(const Question *question, const DirectRoute *route)
{
    Neighbour entry;
    return netlink_find_neighbour(&question->address, route->device_index, &entry) &&
           mac_equal(&entry.mac, &question->mac);
}

static AskedBy ask_here(const LibvirtAsker *asker, const Question *question, const DomainNic *nic,
                        const VlanTags *tags)
{
    const int device_index = index_of(nic->device);
    const int link_index = nic->bridge ? index_of(nic->bridge) : device_index;
    const bool can_be_own_link = link_index != 0 && nic->attachment != ATTACHMENT_MACVTAP;
    DirectRoute route;
    const bool is_direct = netlink_find_direct_route(&question->address, link_index, &route);
    const bool is_own_link = is_direct && can_be_own_link && route.device_index == link_index;

    if (is_direct && !is_own_link && is_known_on(question, &route))
        return datagram_asker_ask(asker->datagrams, question, &route);
    if (takes_frames(nic, device_index) && frame_asker_open(asker->frames))
        return ask_by_frame(asker, question, device_index, tags, is_own_link ? &route : NULL);
    if (is_own_link)
        return datagram_asker_ask(asker->datagrams, question, &route);
    return ASKED_NOT_AT_ALL;
}

AskedBy libvirt_asker_ask(LibvirtAsker *asker, const Question *question,
                          const LibvirtHostInfo *host_info, const DomainNic *nic,
                          const VlanTags *tags)
{
    if (nic->attachment == ATTACHMENT_USER_NAT || nic->attachment == ATTACHMENT_OTHER)
        return ASKED_NOT_AT_ALL;
    if (libvirt_host_is_local(host_info))
        return ask_here(asker, question, nic, tags);
    if (nic->attachment == ATTACHMENT_MACVTAP || !libvirt_asker_remote(asker, host_info))
        return ASKED_NOT_AT_ALL;
    return libvirt_remote_asker_ask(asker->remote, question, nic);
}

/* The host receives what a guest writes to a tap, but sends what it writes to a macvtap. */
bool libvirt_answer_is_from(const ReceivedAnswer *received, const DomainNic *nic)
{
    if (!mac_equal(&received->answer.mac, &nic->mac))
        return false;
    return received->device_index == 0 ||
           (received->is_outgoing == (nic->attachment == ATTACHMENT_MACVTAP) &&
            received->device_index == index_of(nic->device));
}

bool libvirt_nic_can_be_asked_here(const DomainNic *nic, const LibvirtHostInfo *host_info)
{
    return libvirt_host_is_local(host_info) && index_of(nic->bridge) != 0;
}
