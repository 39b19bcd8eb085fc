/* Reads the frames of one NIC with a packet socket, and keeps its table of addresses up to date. */
#include "wire/packet-socket.h"

#include "util/reason.h"
#include "wire/filter.h"
#include "wire/netlink.h"

#include <errno.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <stdalign.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_FRAME_SIZE = 2048,
    FRAMES_PER_TURN = 64, /* so that a guest's flood holds up no other VM */
};

struct PacketSocket {
    Mac mac;
    Loop *loop;
    Workers *workers;
    LoopFunc changed;
    void *data;

    Watch watch;
    int device_index;
    bool is_macvtap;

    SnoopTable table;
    Timer timer;
};

/* A macvtap device has the guest's MAC, so the host's own frames on it look like the guest's. The
 * host even checks and uses the same link-local address that the guest may take later. It probes
 * only while its own copy is tentative, so a probe after that must be the guest's. */
static bool is_from_host(const FrameEvent *event, const GArray *host_addresses)
{
    for (unsigned i = 0; i < host_addresses->len; i++) {
        const HostAddress *own = &g_array_index(host_addresses, HostAddress, i);
        if (address_equal(&own->address, &event->address))
            return event->kind != FRAME_DAD_PROBE || own->tentative;
    }
    return false;
}

/* A guest's frame is incoming on a tap device, but outgoing on a macvtap device. */
static FrameDirection direction_of(const PacketSocket *packets, const struct sockaddr_ll *sender)
{
    const bool outgoing = sender->sll_pkttype == PACKET_OUTGOING;
    return outgoing == packets->is_macvtap ? FROM_GUEST : TO_GUEST;
}

static bool may_be_from_host(const PacketSocket *packets, const FrameEvent *event)
{
    return packets->is_macvtap &&
           (event->kind == FRAME_ADDRESS_USED || event->kind == FRAME_ADDRESS_ANSWERED ||
            event->kind == FRAME_DAD_PROBE);
}

/* The kernel strips a frame's outer VLAN tag, and reports it in a control message instead. */
static void restore_outer_tag(VlanTags *tags, struct msghdr *message)
{
    const struct cmsghdr *control = CMSG_FIRSTHDR(message);
    struct tpacket_auxdata details;

    if (!control || tags->size == sizeof tags->bytes)
        return;
    memcpy(&details, CMSG_DATA(control), sizeof details);
    if (!(details.tp_status & TP_STATUS_VLAN_VALID))
        return;

    const uint16_t tag[2] = { g_htons(details.tp_vlan_tpid), g_htons(details.tp_vlan_tci) };
    memmove(tags->bytes + sizeof tag, tags->bytes, tags->size);
    memcpy(tags->bytes, tag, sizeof tag);
    tags->size += sizeof tag;
}

/* Reads one frame, and returns false when none is left. An error needs no handling: ENETDOWN comes
 * only once, and the socket resumes when the device does. */
static bool receive(const PacketSocket *packets, FrameEvent *event, bool *has_event)
{
    uint8_t frame[MAX_FRAME_SIZE];
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct tpacket_auxdata))];
    struct sockaddr_ll sender = { 0 };
    struct msghdr message = {
        .msg_name = &sender,
        .msg_namelen = sizeof sender,
        .msg_iov = &(struct iovec){ frame, sizeof frame },
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };
    const ssize_t size = recvmsg(packets->watch.fd, &message, 0);
    if (size < 0)
        return false;

    *has_event = frame_read(frame, size, &packets->mac, direction_of(packets, &sender), event);
    if (*has_event)
        restore_outer_tag(&event->tags, &message);
    return true;
}

static bool read_frames(PacketSocket *packets)
{
    g_autoptr(GArray) host_addresses = NULL;
    FrameEvent event;
    bool has_event = false;
    bool changed = false;

    for (int i = 0; i < FRAMES_PER_TURN && receive(packets, &event, &has_event); i++) {
        if (!has_event)
            continue;
        if (may_be_from_host(packets, &event)) {
            if (!host_addresses)
                host_addresses = netlink_list_addresses(packets->device_index);
            if (!host_addresses || is_from_host(&event, host_addresses))
                continue;
        }
        changed |= snoop_table_apply(&packets->table, &event, loop_now(packets->loop));
    }
    return changed;
}

/* Waiting frames are read first, even when the timer has fired. One of them may report a conflict
 * for an address whose duplicate detection would otherwise now count as passed. */
static void catch_up(void *data)
{
    PacketSocket *packets = data;
    bool changed = packet_socket_is_listening(packets) && read_frames(packets);

    changed |= snoop_table_advance(&packets->table, loop_now(packets->loop));

    const int64_t due = snoop_table_next_due(&packets->table);
    if (due == INT64_MAX)
        timer_stop(&packets->timer);
    else
        timer_start(&packets->timer, due - loop_now(packets->loop));

    if (changed)
        packets->changed(packets->data);
}

static void on_readable(GIOCondition condition, void *data)
{
    catch_up(data);
}

PacketSocket *packet_socket_new(const Mac *mac, Loop *loop, Workers *workers, LoopFunc changed,
                                void *data)
{
    PacketSocket *packets = g_new0(PacketSocket, 1);

    packets->mac = *mac;
    packets->loop = loop;
    packets->workers = workers;
    packets->changed = changed;
    packets->data = data;
    watch_init(&packets->watch, loop, on_readable, packets);
    timer_init(&packets->timer, loop, catch_up, packets);
    return packets;
}

void packet_socket_free(PacketSocket *packets)
{
    workers_close_watch(packets->workers, &packets->watch);
    timer_stop(&packets->timer);
    g_free(packets);
}

/* Gives the device that the socket is bound to. Its index is -1 if the device has been deleted. */
static struct sockaddr_ll bound_device(const PacketSocket *packets)
{
    struct sockaddr_ll device = { .sll_ifindex = -1 };
    socklen_t size = sizeof device;

    getsockname(packets->watch.fd, (struct sockaddr *)&device, &size);
    return device;
}

static bool device_has_guests_mac(const PacketSocket *packets)
{
    const struct sockaddr_ll device = bound_device(packets);
    return memcmp(device.sll_addr, packets->mac.bytes, sizeof packets->mac.bytes) == 0;
}

/* The socket has no protocol until it is bound, so that no frame gets in ahead of the filter. Only
 * ETH_P_ALL sees frames before a bridge takes them. */
static bool open_socket(PacketSocket *packets)
{
    const struct sockaddr_ll device = {
        .sll_family = AF_PACKET,
        .sll_protocol = g_htons(ETH_P_ALL),
        .sll_ifindex = packets->device_index,
    };
    const int fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return false;

    watch_start(&packets->watch, fd, G_IO_IN);
    return filter_attach_for_nic(fd, &packets->mac) &&
           setsockopt(fd, SOL_PACKET, PACKET_AUXDATA, &(int){ true }, sizeof(int)) == 0 &&
           bind(fd, (const struct sockaddr *)&device, sizeof device) == 0;
}

static void set_error(GError **error, int cause, const char *device)
{
    if (cause == EPERM || cause == EACCES)
        g_set_error(error, REASON_ERROR, REASON_NO_SOURCE,
                    "With CAP_NET_RAW, as root has, guestip would also read the address from the "
                    "guest's own DHCP, ARP and NDP frames, with no agent.");
    else if (cause == EAFNOSUPPORT)
        g_set_error(error, REASON_ERROR, REASON_NO_SOURCE,
                    "This process may not have packet sockets, so it reads no frames.");
    else
        g_set_error(error, PASSING_ERROR, REASON_UNREACHABLE, "Cannot listen on %s: %s.%s", device,
                    g_strerror(cause), descriptor_advice(cause));
}

bool packet_socket_listen(PacketSocket *packets, const char *device, DeviceKind kind,
                          GError **error)
{
    const int index = (int)if_nametoindex(device);

    if (index == 0 && errno != ENODEV) {
        set_error(error, errno, device);
        return false;
    }
    if (packet_socket_is_listening(packets) && bound_device(packets).sll_ifindex == index)
        return true;

    workers_close_watch(packets->workers, &packets->watch);
    packets->device_index = index;
    if (index == 0)
        return true;

    if (!open_socket(packets)) {
        set_error(error, errno, device);
        workers_close_watch(packets->workers, &packets->watch);
        return false;
    }
    packets->is_macvtap =
        kind == DEVICE_MACVTAP || (kind == DEVICE_TAP_OR_MACVTAP && device_has_guests_mac(packets));
    return true;
}

/* This asks for a type of packet socket that does not exist. The kernel checks the privilege before
 * the type, so the error tells what we need, and there is no socket that would take 20 ms to
 * close. */
bool packet_socket_check_privilege(GError **error)
{
    const int fd = socket(AF_PACKET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int cause = errno;

    if (fd >= 0)
        close(fd);
    if (fd >= 0 || cause == ESOCKTNOSUPPORT)
        return true;
    set_error(error, cause, "the VM's devices");
    return false;
}

bool packet_socket_is_listening(const PacketSocket *packets)
{
    return packets->watch.fd >= 0;
}

const Mac *packet_socket_mac(const PacketSocket *packets)
{
    return &packets->mac;
}

const SnoopTable *packet_socket_table(const PacketSocket *packets)
{
    return &packets->table;
}

void packet_socket_forget(PacketSocket *packets)
{
    packets->table = (SnoopTable){ 0 };
    timer_stop(&packets->timer);
}
