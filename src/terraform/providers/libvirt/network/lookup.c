/* Finding a network, and reading its XML. */
#include "terraform/providers/libvirt/network/lookup.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/provider-host.h"

xmlDoc *network_describe(TfCall *call, virNetwork *network)
{
    return parse_libvirt_xml(call, virNetworkGetXMLDesc(network, 0), "network");
}

virNetwork *network_find(TfCall *call, const TfValue *state)
{
    g_autoptr(virConnect) connection = provider_host_connect(call);
    if (!connection)
        return NULL;

    virNetwork *network = virNetworkLookupByUUIDString(connection, tf_get_string(state, "id"));
    if (!network && !last_error_is(VIR_ERR_NO_NETWORK))
        report_libvirt(call, NULL, "find the network");
    return network;
}
