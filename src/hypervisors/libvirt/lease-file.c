/* Reads the DHCP leases of a libvirt network from its file. */
#include "hypervisors/libvirt/lease-file.h"

#include "util/json-input.h"

#include <string.h>

static bool read_lease(json_object *item, Lease *lease)
{
    const char *mac = json_member_string(item, "mac-address");
    const char *address = json_member_string(item, "ip-address");

    *lease = (Lease){ .expiry = json_member_int(item, "expiry-time", 0) };
    return mac && mac_parse(mac, &lease->mac) && address &&
           address_parse(address, &lease->address) &&
           (lease->expiry == 0 || lease->expiry > g_get_real_time() / G_USEC_PER_SEC);
}

GArray *libvirt_lease_file_read(const char *bridge, const Mac *mac)
{
    g_autofree char *path = g_strconcat(LEASE_FOLDER "/", bridge, LEASE_SUFFIX, NULL);
    g_autofree char *text = NULL;
    size_t size = 0;

    if (strchr(bridge, '/') || !g_file_get_contents(path, &text, &size, NULL))
        return NULL;

    /* The file is empty until the first grant. */
    g_autoptr(json_object) list = json_read(text, size, NULL);
    const size_t count =
        json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
    GArray *leases = g_array_new(false, false, sizeof(Lease));

    for (size_t i = 0; i < count; i++) {
        Lease lease;
        if (read_lease(json_object_array_get_idx(list, i), &lease) && mac_equal(&lease.mac, mac))
            g_array_append_val(leases, lease);
    }
    return leases;
}
