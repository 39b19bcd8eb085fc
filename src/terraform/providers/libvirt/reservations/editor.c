/* Exclusive access to the network of one NIC. */
#include "terraform/providers/libvirt/reservations/editor.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/network/control.h"
#include "terraform/providers/libvirt/network/lookup.h"
#include "terraform/providers/libvirt/provider-host.h"

void editor_clear(ReservationEditor *editor)
{
    g_clear_pointer(&editor->description, xmlFreeDoc);
    if (editor->network)
        virNetworkFree(editor->network);
    g_clear_pointer(&editor->locker, g_mutex_locker_free);
}

ReservationEditor editor_open(TfCall *call, virConnect *connection, TfValue *nic)
{
    const char *name = tf_get_nonempty(nic, "network_name");
    ReservationEditor editor = { .call = call,
                                 .nic = nic,
                                 .locker = provider_host_lock_networks(call) };

    editor.network = name ? virNetworkLookupByName(connection, name) : NULL;
    if (editor.network)
        editor.description = network_describe(call, editor.network);
    else if (name && !last_error_is(VIR_ERR_NO_NETWORK))
        report_libvirt(call, tf_path_in(call, nic, "network_name"), "find the network");
    return editor;
}

bool editor_update(const ReservationEditor *editor, virNetworkUpdateCommand command,
                   const Subnet *subnet, const xmlNode *entry)
{
    return network_edit(editor->network, command, VIR_NETWORK_SECTION_IP_DHCP_HOST, subnet->index,
                        entry);
}
