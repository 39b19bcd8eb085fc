/* The `wire` source, which keeps a packet socket for each of a VM's NICs. */
#include "hypervisors/libvirt/look-wire.h"

#include "util/reason.h"
#include "wire/packet-socket.h"

struct LibvirtCapture {
    Loop *loop;
    Workers *workers;
    LoopFunc changed;
    void *data;
    GPtrArray *sockets;
};

static GPtrArray *socket_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)packet_socket_free);
}

LibvirtCapture *libvirt_capture_new(Loop *loop, Workers *workers, LoopFunc changed, void *data)
{
    LibvirtCapture *capture = g_new(LibvirtCapture, 1);
    *capture = (LibvirtCapture){ loop, workers, changed, data, socket_list_new() };
    return capture;
}

void libvirt_capture_free(LibvirtCapture *capture)
{
    g_ptr_array_unref(capture->sockets);
    g_free(capture);
}

static bool can_be_captured(const DomainNic *nic)
{
    return nic->device && nic->attachment != ATTACHMENT_USER_NAT &&
           nic->attachment != ATTACHMENT_OTHER;
}

static bool check_devices(const DomainDef *domain, GError **error)
{
    for (unsigned i = 0; i < domain->nics->len; i++) {
        if (can_be_captured(libvirt_domain_nic(domain, i)))
            return true;
    }
    g_set_error(error, REASON_ERROR, REASON_NO_SOURCE,
                "No NIC has a device on this host on which its frames could be read.");
    return false;
}

/* A NIC of type "ethernet" uses a device that another program has made, of either kind. */
static DeviceKind device_kind(const DomainNic *nic)
{
    if (nic->attachment == ATTACHMENT_ETHERNET)
        return DEVICE_TAP_OR_MACVTAP;
    return nic->attachment == ATTACHMENT_MACVTAP ? DEVICE_MACVTAP : DEVICE_TAP;
}

static PacketSocket *take_or_make_socket(const LibvirtCapture *capture, GPtrArray *old_sockets,
                                         const Mac *mac)
{
    for (unsigned i = 0; i < old_sockets->len; i++) {
        if (mac_equal(packet_socket_mac(old_sockets->pdata[i]), mac))
            return g_ptr_array_steal_index(old_sockets, i);
    }
    return packet_socket_new(mac, capture->loop, capture->workers, capture->changed, capture->data);
}

bool libvirt_capture_listen(LibvirtCapture *capture, const DomainDef *domain, GError **error)
{
    g_autoptr(GPtrArray) old_sockets = g_steal_pointer(&capture->sockets);
    bool listening = true;

    capture->sockets = socket_list_new();
    for (unsigned i = 0; i < domain->nics->len; i++) {
        const DomainNic *nic = libvirt_domain_nic(domain, i);
        if (!can_be_captured(nic))
            continue;

        PacketSocket *packets = take_or_make_socket(capture, old_sockets, &nic->mac);
        g_ptr_array_add(capture->sockets, packets);
        listening =
            listening && packet_socket_listen(packets, nic->device, device_kind(nic), error);
    }
    return listening && check_devices(domain, error);
}

/* Adds the NIC's addresses, and returns whether one of them is IPv4. */
static bool add_nic(Observation *observation, const PacketSocket *packets)
{
    const SnoopTable *table = packet_socket_table(packets);
    Interface *interface = observation_add_interface(observation, NULL, packet_socket_mac(packets));
    bool has_ipv4 = false;

    for (unsigned i = 0; i < table->count; i++) {
        const SnoopEntry *entry = &table->entries[i];
        interface_add_address(interface, &entry->address, entry->validity);
        has_ipv4 |= entry->address.family == FAMILY_IPV4;
    }
    return has_ipv4;
}

Observation *libvirt_capture_observe(const LibvirtCapture *capture)
{
    Observation *observation = observation_new();
    bool any_silent = false;

    for (unsigned i = 0; i < capture->sockets->len; i++) {
        const PacketSocket *packets = capture->sockets->pdata[i];
        const bool has_ipv4 = add_nic(observation, packets);

        if (!packet_socket_is_listening(packets))
            observation_add_note(observation,
                                 "The device of %s is not in this network namespace, so its frames "
                                 "cannot be read.",
                                 mac_text(packet_socket_mac(packets)).text);
        else if (!has_ipv4)
            any_silent = true;
    }
    if (any_silent)
        observation_add_note(observation,
                             "Its frames have shown no IPv4 address. A guest that stays silent, "
                             "with a static address or one from before this wait, cannot be found "
                             "that way until it sends something.");
    return observation;
}

Observation *libvirt_capture_observe_nothing(const DomainDef *domain, GError **error)
{
    if (!check_devices(domain, error) || !packet_socket_check_privilege(error))
        return NULL;

    Observation *observation = observation_new();
    observation_add_note(observation, "One look reads none of the guest's frames; 'guestip wait' "
                                      "listens for them.");
    return observation;
}

const SnoopEntry *libvirt_capture_find(const LibvirtCapture *capture, const Mac *mac,
                                       const Address *address)
{
    for (unsigned i = 0; i < capture->sockets->len; i++) {
        if (mac_equal(packet_socket_mac(capture->sockets->pdata[i]), mac))
            return snoop_table_find(packet_socket_table(capture->sockets->pdata[i]), address);
    }
    return NULL;
}

void libvirt_capture_forget(LibvirtCapture *capture)
{
    for (unsigned i = 0; i < capture->sockets->len; i++)
        packet_socket_forget(capture->sockets->pdata[i]);
}
