/* Starting a libvirt network, and editing its entries. */
#include "terraform/providers/libvirt/network/control.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/xml-path.h"

bool network_start(TfCall *call, virNetwork *network, const char *path)
{
    const char *name = virNetworkGetName(network);

    /* Another resource may start it between these two calls. */
    if (virNetworkIsActive(network) == 1 || virNetworkCreate(network) == 0 ||
        (last_error_is(VIR_ERR_OPERATION_INVALID) &&
         strstr(virGetLastErrorMessage(), "already active")))
        return true;

    const bool in_use = strstr(virGetLastErrorMessage(), "already in use");
    return report_libvirt(call, in_use ? path : NULL, "start the network \"%s\"", name);
}

bool network_edit(virNetwork *network, virNetworkUpdateCommand command,
                  virNetworkUpdateSection section, int parent, const xmlNode *entry)
{
    g_autofree char *text = xml_format(entry);
    const unsigned stored =
        virNetworkIsPersistent(network) == 1 ? VIR_NETWORK_UPDATE_AFFECT_CONFIG : 0;
    const unsigned live = virNetworkIsActive(network) == 1 ? VIR_NETWORK_UPDATE_AFFECT_LIVE : 0;

    if (virNetworkUpdate(network, command, section, parent, text, stored | live) == 0)
        return true;
    /* By default, `virsh net-update` changes only the live definition. The stored one may then be
     * as wanted already, which libvirt treats as an error. */
    return stored && live && last_error_is(VIR_ERR_OPERATION_INVALID) &&
           virNetworkUpdate(network, command, section, parent, text, live) == 0;
}
