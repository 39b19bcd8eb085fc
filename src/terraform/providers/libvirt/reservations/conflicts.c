/* Checks that a new DHCP reservation takes nothing away from another guest. */
#include "terraform/providers/libvirt/reservations/conflicts.h"

#include <libvirt/virterror.h>

#include "terraform/providers/libvirt/address-text.h"
#include "terraform/providers/libvirt/reservations/dhcp-host.h"
#include "terraform/providers/libvirt/reservations/mac-owner.h"
#include "terraform/providers/libvirt/reservations/ownership.h"

/* An IPv6 entry has no MAC that tells whose it is, so none is ever removed to make room. A new one
 * also cannot do without its name. The NIC's own entries have been released before this. */
static bool check_ipv6_room(const Subnet *subnet, const char *address, const char *name,
                            GError **error)
{
    XML_FOR_EACH (entry, xml_child(subnet->node, "dhcp"), "host") {
        const char *holder = xml_attribute(entry, "name");
        const char *taken = xml_attribute(entry, "ip");

        if (dhcp_host_gives(entry, address) || (name && xml_attribute_is(entry, "name", name))) {
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                        "%s is reserved for the host %s. Choose another %s, or remove that entry "
                        "with `virsh net-update` if it is left over.",
                        taken ? taken : "An entry", holder ? holder : "with another client id",
                        dhcp_host_gives(entry, address) ? "address" : "hostname");
            return false;
        }
    }
    return true;
}

static bool refuse_entry(const xmlNode *entry, const char *holder, GError **error)
{
    const char *address = xml_attribute(entry, "ip") ?: "An address";

    if (holder)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS, "%s is reserved for the domain %s.",
                    address, holder);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                    "%s is reserved for %s, by an entry that this project did not make. Choose "
                    "another address or MAC, or remove that entry with `virsh net-update` if it is "
                    "left over.",
                    address, *dhcp_host_client(entry) ? dhcp_host_client(entry) : "another host");
    return false;
}

static bool delete_entry(const ReservationEditor *editor, const Subnet *subnet,
                         const xmlNode *entry, GError **error)
{
    const char *address = xml_attribute(entry, "ip");

    if (!editor_update(editor, VIR_NETWORK_UPDATE_COMMAND_DELETE, subnet, entry)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, virGetLastErrorMessage());
        return false;
    }
    if (address)
        ownership_forget(editor->call, editor->network, address);
    return true;
}

bool conflicts_resolve_entries(const ReservationEditor *editor, const Subnet *subnet,
                               const char *address, const char **name, GError **error)
{
    g_autoptr(GPtrArray) outdated = g_ptr_array_new();

    if (dhcp_host_is_ipv6(address))
        return check_ipv6_room(subnet, address, *name, error);

    XML_FOR_EACH (entry, xml_child(subnet->node, "dhcp"), "host") {
        const bool has_mac = dhcp_host_is_for(entry, editor->nic, address);
        const bool has_name = *name && xml_attribute_is(entry, "name", *name);
        if (!has_mac && !has_name && !dhcp_host_gives(entry, address))
            continue;

        g_autofree char *holder =
            has_mac ? NULL : mac_owner_find_domain(editor->network, xml_attribute(entry, "mac"));
        if (!holder && (ownership_is_ours(editor, entry) || ownership_is_upstreams(editor, entry)))
            g_ptr_array_add(outdated, entry);
        else if (has_mac || dhcp_host_gives(entry, address))
            return refuse_entry(entry, holder, error);
        else
            *name = NULL;
    }
    for (guint i = 0; i < outdated->len; i++) {
        if (!delete_entry(editor, subnet, outdated->pdata[i], error))
            return false;
    }
    return true;
}

bool conflicts_check_lease(const ReservationEditor *editor, const char *address, GError **error)
{
    g_autofree char *mac = NULL;

    if (!mac_owner_find_lease(editor->network, address, &mac)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, virGetLastErrorMessage());
        return false;
    }
    if (!mac || same_mac(mac, tf_get_string(editor->nic, "mac")) ||
        mac_owner_is_gone(editor->network, mac))
        return true;

    g_autofree char *holder = mac_owner_find_domain(editor->network, mac);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                "%s is leased to %s%s. Choose another address, such as one outside the DHCP range.",
                address, holder ? "the domain " : "", holder ? holder : mac);
    return false;
}
