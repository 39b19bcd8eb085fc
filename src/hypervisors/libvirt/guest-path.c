/* Works out how this host can reach one address of a guest's NIC. */
#include "hypervisors/libvirt/guest-path.h"

#include "loop/loop.h"

#include <net/if.h>

/* This bounds the cache's size, and covers changes that are not followed, such as routing rules. */
#define CACHE_LIFE SECONDS(1)

int libvirt_device_index(const char *name)
{
    return name ? (int)if_nametoindex(name) : 0;
}

/* A frame that is sent on a macvtap device misses the guest, unless the device is in bridge mode. A
 * NIC of type "ethernet" is on a macvtap device if that device has the guest's MAC. */
static bool frames_reach_guest(const DomainNic *nic, int device_index)
{
    Mac mac;

    if (nic->attachment == ATTACHMENT_ETHERNET)
        return netlink_find_device_mac(device_index, &mac) && !mac_equal(&mac, &nic->mac);
    return nic->attachment == ATTACHMENT_BRIDGE || nic->is_macvtap_bridge;
}

static GuestPath read_path(const DomainNic *nic, const Address *address)
{
    const int device_index = libvirt_device_index(nic->device);
    const int link_index = nic->bridge ? libvirt_device_index(nic->bridge) : device_index;
    GuestPath path = { 0 };

    if (device_index != 0 && frames_reach_guest(nic, device_index))
        path.frame_device_index = device_index;
    if (!netlink_find_direct_route(address, link_index, &path.route))
        return path;

    /* The host itself cannot talk to a guest through that guest's macvtap device. */
    if (path.route.device_index != link_index || nic->attachment == ATTACHMENT_MACVTAP) {
        path.route_kind = ROUTE_OTHER_DEVICE;
        return path;
    }
    path.route_kind = ROUTE_NIC_LINK;
    path.sender.address = path.route.source;
    path.has_sender =
        path.route.has_source && netlink_find_device_mac(link_index, &path.sender.mac);
    return path;
}

GuestPath libvirt_guest_path_find(GuestPathCache *cache, const DomainNic *nic,
                                  const Address *address, int64_t now)
{
    if (!cache->changes || now >= cache->expiry || netlink_has_changes(cache->changes)) {
        libvirt_guest_path_cache_clear(cache);
        cache->changes = netlink_follow_routing();
        cache->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        cache->expiry = now + CACHE_LIFE;
    }

    g_autofree char *key =
        g_strjoin(" ", mac_text(&nic->mac).text, nic->device ? nic->device : "",
                  nic->bridge ? nic->bridge : "", address_text(address).text, NULL);
    const GuestPath *known = g_hash_table_lookup(cache->paths, key);
    if (known)
        return *known;

    const GuestPath path = read_path(nic, address);
    g_hash_table_insert(cache->paths, g_steal_pointer(&key), g_memdup2(&path, sizeof path));
    return path;
}

void libvirt_guest_path_cache_clear(GuestPathCache *cache)
{
    g_clear_pointer(&cache->paths, g_hash_table_unref);
    g_clear_pointer(&cache->changes, mnl_socket_close);
}
