/* Chooses how to ask a libvirt guest whether it holds an address. */
#include "hypervisors/libvirt/asker.h"

#include "hypervisors/libvirt/connect/uri.h"
#include "hypervisors/libvirt/guest-path.h"
#include "wire/datagram-asker.h"
#include "wire/frame-asker.h"

struct LibvirtAsker {
    const Endpoint *endpoint;
    RemoteListener listener;

    GuestPathCache paths;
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
    libvirt_guest_path_cache_clear(&asker->paths);
    frame_asker_free(asker->frames);
    datagram_asker_free(asker->datagrams);
    g_clear_pointer(&asker->remote, libvirt_remote_asker_free);
    g_free(asker);
}

/* libvirt drops parameters such as ?keyfile= from the URI that it reports, so the user's own URI is
 * tried first. That gives no command if it is an alias. */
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

/* Whether the neighbour table already has the NIC's MAC for the address, on the route's device. */
static bool is_neighbour_on(const Question *question, const DirectRoute *route)
{
    Neighbour entry;
    return netlink_find_neighbour(&question->address, route->device_index, &entry) &&
           mac_equal(&entry.mac, &question->mac);
}

static AskedBy ask_locally(LibvirtAsker *asker, const Question *question, const DomainNic *nic,
                           const VlanTags *tags)
{
    const GuestPath path = libvirt_guest_path_find(&asker->paths, nic, &question->address,
                                                   loop_now(asker->endpoint->loop));

    /* On a VLAN of the guest's, the host's address on the untagged link would be a false sender. */
    const QuestionSender *sender = path.has_sender && tags->size == 0 ? &path.sender : NULL;

    if (path.route_kind == ROUTE_OTHER_DEVICE && is_neighbour_on(question, &path.route))
        return datagram_asker_ask(asker->datagrams, question, &path.route);
    if (path.frame_device_index != 0 && frame_asker_open(asker->frames))
        return frame_asker_ask(asker->frames, question, path.frame_device_index, tags, sender);
    if (path.route_kind == ROUTE_NIC_LINK)
        return datagram_asker_ask(asker->datagrams, question, &path.route);

    return ASKED_NOT_AT_ALL;
}

AskedBy libvirt_asker_ask(LibvirtAsker *asker, const Question *question,
                          const LibvirtHostInfo *host_info, const DomainNic *nic,
                          const VlanTags *tags)
{
    if (nic->attachment == ATTACHMENT_USER_NAT || nic->attachment == ATTACHMENT_OTHER)
        return ASKED_NOT_AT_ALL;
    if (libvirt_host_is_local(host_info))
        return ask_locally(asker, question, nic, tags);
    if (nic->attachment == ATTACHMENT_MACVTAP || !libvirt_asker_remote(asker, host_info))
        return ASKED_NOT_AT_ALL;
    return libvirt_remote_asker_ask(asker->remote, question, nic);
}

/* A guest's frame is incoming on a tap device, but outgoing on a macvtap device. */
bool libvirt_answer_is_from(const ReceivedAnswer *received, const DomainNic *nic)
{
    if (!mac_equal(&received->answer.mac, &nic->mac))
        return false;
    return received->device_index == 0 ||
           (received->is_outgoing == (nic->attachment == ATTACHMENT_MACVTAP) &&
            received->device_index == libvirt_device_index(nic->device));
}

bool libvirt_nic_can_be_asked_here(const DomainNic *nic, const LibvirtHostInfo *host_info)
{
    return libvirt_host_is_local(host_info) && libvirt_device_index(nic->bridge) != 0;
}
