/* Listening on the host's end of one NIC, with a packet socket. */
#include "hypervisors/libvirt/tap.h"

#include "hypervisors/backend.h"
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

struct Tap {
    Mac mac;
    Loop *loop;
    Workers *workers;
    LoopFunc changed;
    void *data;

    Watch watch;
    int device_index;
    bool is_macvtap;

    Claims claims;
    Timer timer;
};

/* A macvtap device has the guest's MAC, so what the host sends from it looks like the guest's: it
 * checks and uses the very link-local address that the guest may take later. The host probes only
 * while its copy is tentative, so a probe after that is the guest's. */
static bool is_from_host(const Sighting *sighting, const GArray *host_addresses)
{
    for (unsigned i = 0; i < host_addresses->len; i++) {
        const HostAddress *own = &g_array_index(host_addresses, HostAddress, i);
        if (address_equal(&own->address, &sighting->address))
            return sighting->kind != SIGHTING_PROBE || own->tentative;
    }
    return false;
}

/* The host receives what a guest writes to a tap, but sends what it writes to a macvtap. */
static Direction direction_of(const Tap *tap, const struct sockaddr_ll *sender)
{
    const bool outgoing = sender->sll_pkttype == PACKET_OUTGOING;
    return outgoing == tap->is_macvtap ? FROM_GUEST : TO_GUEST;
}

static bool may_be_from_host(const Tap *tap, const Sighting *sighting)
{
    return tap->is_macvtap &&
           (sighting->kind == SIGHTING_USE || sighting->kind == SIGHTING_ANSWER ||
            sighting->kind == SIGHTING_PROBE);
}

/* The kernel takes a frame's outer VLAN tag off, and tells of it on the side. */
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

/* Returns false when no frame is left. ENETDOWN comes once, and the socket resumes if the device
 * does. */
static bool receive(const Tap *tap, Sighting *sighting, bool *is_sighting)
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
    const ssize_t size = recvmsg(tap->watch.fd, &message, 0);
    if (size < 0)
        return false;

    *is_sighting = frame_read(frame, size, &tap->mac, direction_of(tap, &sender), sighting);
    if (*is_sighting)
        restore_outer_tag(&sighting->tags, &message);
    return true;
}

static bool read_frames(Tap *tap)
{
    g_autoptr(GArray) host_addresses = NULL;
    Sighting sighting;
    bool is_sighting = false;
    bool changed = false;

    for (int i = 0; i < FRAMES_PER_TURN && receive(tap, &sighting, &is_sighting); i++) {
        if (!is_sighting)
            continue;
        if (may_be_from_host(tap, &sighting)) {
            if (!host_addresses)
                host_addresses = netlink_list_addresses(tap->device_index, NULL);
            if (!host_addresses || is_from_host(&sighting, host_addresses))
                continue;
        }
        changed |= claims_apply(&tap->claims, &sighting, loop_now(tap->loop));
    }
    return changed;
}

/* Frames first, also when the timer rings: an objection may be waiting among them. */
static void catch_up(void *data)
{
    Tap *tap = data;
    bool changed = tap_is_listening(tap) && read_frames(tap);

    changed |= claims_advance(&tap->claims, loop_now(tap->loop));

    const int64_t due = claims_next_due(&tap->claims);
    if (due == INT64_MAX)
        timer_stop(&tap->timer);
    else
        timer_start(&tap->timer, due - loop_now(tap->loop));

    if (changed)
        tap->changed(tap->data);
}

static void on_readable(GIOCondition condition, void *data)
{
    catch_up(data);
}

Tap *tap_new(const Mac *mac, Loop *loop, Workers *workers, LoopFunc changed, void *data)
{
    Tap *tap = g_new0(Tap, 1);

    tap->mac = *mac;
    tap->loop = loop;
    tap->workers = workers;
    tap->changed = changed;
    tap->data = data;
    watch_init(&tap->watch, loop, on_readable, tap);
    timer_init(&tap->timer, loop, catch_up, tap);
    return tap;
}

void tap_free(Tap *tap)
{
    workers_close_watch(tap->workers, &tap->watch);
    timer_stop(&tap->timer);
    g_free(tap);
}

/* Its index is -1 once the device is gone. */
static struct sockaddr_ll bound_device(const Tap *tap)
{
    struct sockaddr_ll device = { .sll_ifindex = -1 };
    socklen_t size = sizeof device;

    getsockname(tap->watch.fd, (struct sockaddr *)&device, &size);
    return device;
}

static bool device_has_guests_mac(const Tap *tap)
{
    const struct sockaddr_ll device = bound_device(tap);
    return memcmp(device.sll_addr, tap->mac.bytes, sizeof tap->mac.bytes) == 0;
}

/* The socket has no protocol until it is bound, so that no frame gets in ahead of the filter. Only
 * ETH_P_ALL sees frames before a bridge takes them. */
static bool open_socket(Tap *tap)
{
    const struct sockaddr_ll device = {
        .sll_family = AF_PACKET,
        .sll_protocol = g_htons(ETH_P_ALL),
        .sll_ifindex = tap->device_index,
    };
    const int fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return false;

    watch_start(&tap->watch, fd, G_IO_IN);
    return filter_attach(fd, &tap->mac) &&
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

bool tap_listen(Tap *tap, const DomainNic *nic, GError **error)
{
    const int index = (int)if_nametoindex(nic->device);

    if (index == 0 && errno != ENODEV) {
        set_error(error, errno, nic->device);
        return false;
    }
    if (tap_is_listening(tap) && bound_device(tap).sll_ifindex == index)
        return true;

    workers_close_watch(tap->workers, &tap->watch);
    tap->device_index = index;
    if (index == 0)
        return true;

    if (!open_socket(tap)) {
        set_error(error, errno, nic->device);
        workers_close_watch(tap->workers, &tap->watch);
        return false;
    }
    tap->is_macvtap = nic->attachment == ATTACHMENT_MACVTAP ||
                      (nic->attachment == ATTACHMENT_ETHERNET && device_has_guests_mac(tap));
    return true;
}

/* The kernel checks the privilege before the type, and has no packet socket of this type. */
bool tap_check_privilege(GError **error)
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

bool tap_is_listening(const Tap *tap)
{
    return tap->watch.fd >= 0;
}

const Mac *tap_mac(const Tap *tap)
{
    return &tap->mac;
}

const Claims *tap_claims(const Tap *tap)
{
    return &tap->claims;
}

void tap_forget(Tap *tap)
{
    tap->claims = (Claims){ 0 };
    timer_stop(&tap->timer);
}
