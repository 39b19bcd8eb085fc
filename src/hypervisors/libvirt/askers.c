/* The ways to ask one libvirt host's guests for an address, and the choice between them. */
#include "hypervisors/libvirt/askers.h"

#include "hypervisors/libvirt/connect/uri.h"
#include "wire/datagram-asker.h"
#include "wire/frame-asker.h"

#include <net/if.h>

struct Askers {
    const Endpoint *endpoint;
    Workers *workers;
    RemoteListener listener;

    FrameAsker *frames;
    DatagramAsker *datagrams;
    RemoteAsker *remote; /* NULL until wanted */
};

static void on_heard(const Heard *heard, void *data)
{
    const Askers *askers = data;
    askers->listener.heard(heard, askers->listener.data);
}

static void close_watch(Watch *watch, void *data)
{
    const Askers *askers = data;
    workers_close_watch(askers->workers, watch);
}

Askers *askers_new(const Endpoint *endpoint, Workers *workers, const RemoteListener *listener)
{
    Askers *askers = g_new(Askers, 1);

    *askers = (Askers){
        endpoint,
        workers,
        *listener,
        .frames = frame_asker_new(endpoint->loop, on_heard, close_watch, askers),
        .datagrams = datagram_asker_new(endpoint->loop, on_heard, askers),
    };
    return askers;
}

void askers_free(Askers *askers)
{
    frame_asker_free(askers->frames);
    datagram_asker_free(askers->datagrams);
    g_clear_pointer(&askers->remote, remote_asker_free);
    g_free(askers);
}

/* libvirt forgets a URI's parameters once it has used them, so the given one is preferred. */
static char **ssh_command(const Endpoint *endpoint, const Site *site)
{
    char **command =
        uri_ssh_command(endpoint->uri ? endpoint->uri : g_getenv("LIBVIRT_DEFAULT_URI"));
    g_autofree char *resolved = g_strconcat("qemu+ssh://", site->jump_host, NULL);

    return command ? command : uri_ssh_command(resolved);
}

RemoteAsker *askers_remote(Askers *askers, const Site *site)
{
    char **ssh = site->jump_host && !askers->remote ? ssh_command(askers->endpoint, site) : NULL;

    if (ssh)
        askers->remote = remote_asker_new(askers->endpoint->loop, ssh, &askers->listener);
    return askers->remote;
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

static AskedBy ask_by_frame(const Askers *askers, const Question *question, int device_index,
                            const VlanTags *tags, const DirectRoute *own_link)
{
    Sender own;
    const bool has_own = own_link && own_link->has_source && tags->size == 0 &&
                         netlink_find_device_mac(own_link->device_index, &own.mac);

    if (has_own)
        own.address = own_link->source;
    return frame_asker_ask(askers->frames, question, device_index, tags, has_own ? &own : NULL);
}

/* The host may talk to the guest through another device, such as a VLAN of its bridge. */
static bool is_known_on(const Question *question, const DirectRoute *route)
{
    Neighbour entry;
    return netlink_find_neighbour(&question->address, route->device_index, &entry) &&
           mac_equal(&entry.mac, &question->mac);
}

static AskedBy ask_here(const Askers *askers, const Question *question, const DomainNic *nic,
                        const VlanTags *tags)
{
    const int device_index = index_of(nic->device);
    const int link_index = nic->bridge ? index_of(nic->bridge) : device_index;
    const bool can_be_own_link = link_index != 0 && nic->attachment != ATTACHMENT_MACVTAP;
    DirectRoute route;
    const bool is_direct = netlink_find_direct_route(&question->address, link_index, &route);
    const bool is_own_link = is_direct && can_be_own_link && route.device_index == link_index;

    if (is_direct && !is_own_link && is_known_on(question, &route))
        return datagram_asker_ask(askers->datagrams, question, &route);
    if (takes_frames(nic, device_index) && frame_asker_open(askers->frames))
        return ask_by_frame(askers, question, device_index, tags, is_own_link ? &route : NULL);
    if (is_own_link)
        return datagram_asker_ask(askers->datagrams, question, &route);
    return ASKED_NOT_AT_ALL;
}

AskedBy askers_ask(Askers *askers, const Question *question, const Site *site, const DomainNic *nic,
                   const VlanTags *tags)
{
    if (nic->attachment == ATTACHMENT_USER_NAT || nic->attachment == ATTACHMENT_OTHER)
        return ASKED_NOT_AT_ALL;
    if (site_is_this_host(site))
        return ask_here(askers, question, nic, tags);
    if (nic->attachment == ATTACHMENT_MACVTAP || !askers_remote(askers, site))
        return ASKED_NOT_AT_ALL;
    return remote_asker_ask(askers->remote, question, nic);
}

/* The host receives what a guest writes to a tap, but sends what it writes to a macvtap. */
bool heard_is_from(const Heard *heard, const DomainNic *nic)
{
    if (!mac_equal(&heard->answer.mac, &nic->mac))
        return false;
    return heard->device_index == 0 ||
           (heard->is_outgoing == (nic->attachment == ATTACHMENT_MACVTAP) &&
            heard->device_index == index_of(nic->device));
}

bool nic_can_be_asked_here(const DomainNic *nic, const Site *site)
{
    return site_is_this_host(site) && index_of(nic->bridge) != 0;
}
