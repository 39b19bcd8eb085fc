/* Guesses which of a guest's interfaces are NICs, from their names, MACs and addresses. */
#include "core/nic-guess.h"

#include <fnmatch.h>
#include <string.h>

#define HEX4 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"

static const char docker_bridge_name[] = "br-" HEX4 HEX4 HEX4;
static const char *const virtual_names[] = {
    docker_bridge_name,
    "docker*",
    "veth*",
    "cni*",
    "flannel*",
    "cali*",
    "cilium*",
    "lxc*",
    "lxd*",
    "incusbr*",
    "virbr*",
    "vmnet*",
    "podman*",
    "kube-*",
    "nodelocaldns",
    "vxlan*",
    "genev*",
    "ovs-*",
    "ovn-*",
    "weave",
    "dummy*",
    "tun*",
    "tap*",
    "wg*",
    "zt*",
    "tailscale*",
    "Tailscale*",
    "ZeroTier*",
    "vEthernet (*",
    "VMware Network Adapter*",
};

/* The prefixes of the MACs that hypervisors give to NICs. */
static const uint8_t vendor_prefixes[][3] = {
    { 0x52, 0x54, 0x00 }, /* QEMU and libvirt */
    { 0xbc, 0x24, 0x11 }, /* Proxmox VE */
    { 0x00, 0x50, 0x56 }, /* VMware, from vCenter or by hand */
    { 0x00, 0x0c, 0x29 }, /* VMware, from a host on its own */
    { 0x00, 0x05, 0x69 }, /* VMware, early ESX */
    { 0x00, 0x15, 0x5d }, /* Hyper-V */
    { 0x00, 0x16, 0x3e }, /* Xen and LXD */
    { 0x10, 0x66, 0x6a }, /* Incus */
    { 0x08, 0x00, 0x27 }, /* VirtualBox */
    { 0x00, 0x1c, 0x42 }, /* Parallels */
    { 0xfa, 0x16, 0x3e }, /* OpenStack */
    { 0x00, 0x1a, 0x4a }, /* oVirt */
    { 0x50, 0x6b, 0x8d }, /* Nutanix */
    { 0x58, 0x9c, 0xfc }, /* bhyve */
};

static bool has_vendor_prefix(const Mac *mac)
{
    for (size_t i = 0; i < G_N_ELEMENTS(vendor_prefixes); i++) {
        if (memcmp(mac->bytes, vendor_prefixes[i], sizeof vendor_prefixes[i]) == 0)
            return true;
    }
    return false;
}

/* Tells whether the MAC looks as if the guest made it up. A card that is passed through to the VM
 * has its maker's MAC, and so does not. */
static bool is_random(const Mac *mac)
{
    const bool locally_administered = mac->bytes[0] & 0x02;
    const bool from_windows_tap_driver = mac->bytes[0] == 0x00 && mac->bytes[1] == 0xff;

    return (locally_administered || from_windows_tap_driver) && !has_vendor_prefix(mac);
}

bool interface_looks_virtual(const GuestInterface *interface)
{
    const char *name = interface_device(interface)->name;

    for (size_t i = 0; name && i < G_N_ELEMENTS(virtual_names); i++) {
        if (name[0] == virtual_names[i][0] && fnmatch(virtual_names[i], name, 0) == 0)
            return true;
    }
    return false;
}

/* What the interfaces with one MAC show, taken together. */
typedef struct {
    bool has_plain_name;
    bool has_gateway_address;
    bool has_other_address;
} Traits;

static void add_traits(Traits *traits, const GuestInterface *interface)
{
    traits->has_plain_name |= !interface_looks_virtual(interface);

    for (guint i = 0; i < interface->addresses->len; i++) {
        const GuestAddress *seen = interface_address(interface, i);
        if (seen->address.family != FAMILY_IPV4 || seen->outcome == OUTCOME_NEVER_USABLE ||
            address_is_link_local(&seen->address))
            continue;
        traits->has_gateway_address |= seen->address.bytes[3] == 1;
        traits->has_other_address |= seen->address.bytes[3] != 1;
    }
}

static bool is_gateway(const Traits *traits)
{
    return traits->has_gateway_address && !traits->has_other_address;
}

bool interface_looks_like_own_gateway(const GuestInterface *interface)
{
    const Mac *mac = interface_device_mac(interface);
    Traits traits = { 0 };

    add_traits(&traits, interface);
    return is_gateway(&traits) && (!mac || is_random(mac));
}

typedef enum {
    GUESS_VENDOR_NIC,
    GUESS_OTHER_NIC,
    GUESS_NIC_IF_NO_OTHER, /* such as Hyper-V's external switch, which takes over the NIC's MAC */
    GUESS_NO_NIC,
} Guess;

static Guess guess(const Mac *mac, const GPtrArray *interfaces)
{
    Traits traits = { 0 };
    for (guint i = 0; i < interfaces->len; i++)
        add_traits(&traits, interfaces->pdata[i]);

    if (!traits.has_plain_name)
        return has_vendor_prefix(mac) && !is_gateway(&traits) ? GUESS_NIC_IF_NO_OTHER
                                                              : GUESS_NO_NIC;
    if (has_vendor_prefix(mac))
        return GUESS_VENDOR_NIC;
    return is_gateway(&traits) && is_random(mac) ? GUESS_NO_NIC : GUESS_OTHER_NIC;
}

static void add_macs(GPtrArray *macs, const GPtrArray *interfaces, GTree *by_mac, Guess wanted)
{
    for (guint i = 0; i < interfaces->len; i++) {
        const GuestInterface *interface = interfaces->pdata[i];
        const Mac *mac = interface_device_mac(interface);
        const GPtrArray *sharing = mac ? g_tree_lookup(by_mac, mac) : NULL;
        if (sharing && sharing->pdata[0] == interface && guess(mac, sharing) == wanted)
            g_ptr_array_add(macs, (Mac *)mac);
    }
}

GPtrArray *nic_guess_macs(const GPtrArray *interfaces, GTree *by_mac)
{
    GPtrArray *macs = g_ptr_array_new();

    add_macs(macs, interfaces, by_mac, GUESS_VENDOR_NIC);
    add_macs(macs, interfaces, by_mac, GUESS_OTHER_NIC);
    if (macs->len == 0)
        add_macs(macs, interfaces, by_mac, GUESS_NIC_IF_NO_OTHER);
    return macs;
}
