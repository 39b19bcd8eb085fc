/* Stopping a network deletes its bridge, so the VMs' tap devices are left without one. libvirt
 * moves a running NIC only to a bridge of another name, so each NIC goes by way of a temporary
 * network. Its link is down meanwhile, which also prompts the guest to ask for an address again. */
#include "terraform/providers/libvirt/network/reconnect.h"

#include "terraform/providers/libvirt/all-domains.h"
#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/xml-path.h"

#define TEMPORARY_PREFIX "guestip-reconnect-"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(virNetworkPort, virNetworkPortFree)

static char *temporary_name(virNetwork *network)
{
    return g_strconcat(TEMPORARY_PREFIX, virNetworkGetName(network), NULL);
}

/* A network has a port for each NIC that is plugged into it, and forgets them when it stops. A NIC
 * on the temporary network was left there by an apply that was killed. */
static bool is_unplugged(virNetwork *network, const xmlNode *nic)
{
    g_autofree char *temporary = temporary_name(network);
    const char *port_id = xml_value(nic, "source/@portid");

    if (xml_value_is(nic, "source/@network", temporary))
        return true;
    if (!xml_value_is(nic, "source/@network", virNetworkGetName(network)) || !port_id ||
        !xml_value(nic, "source/@bridge"))
        return false;

    g_autoptr(virNetworkPort) port = virNetworkPortLookupByUUIDString(network, port_id);
    return !port && last_error_is(VIR_ERR_NO_NETWORK_PORT);
}

static GPtrArray *list_running(TfCall *call, virNetwork *network)
{
    return all_domains_list(call, virNetworkGetConnect(network), VIR_CONNECT_LIST_DOMAINS_ACTIVE);
}

static virNetwork *find_temporary(virNetwork *network)
{
    g_autofree char *name = temporary_name(network);

    return virNetworkLookupByName(virNetworkGetConnect(network), name);
}

bool network_needs_reconnecting(TfCall *call, virNetwork *network)
{
    g_autoptr(virNetwork) temporary = find_temporary(network);
    g_autoptr(GPtrArray) domains = list_running(call, network);

    for (guint i = 0; domains && i < domains->len; i++) {
        const ListedDomain *listed = domains->pdata[i];

        XML_FOR_EACH (nic, listed->devices, "interface") {
            if (is_unplugged(network, nic))
                return true;
        }
    }
    return temporary != NULL;
}

static virNetwork *start_temporary(virNetwork *network)
{
    g_autofree char *name = temporary_name(network);
    g_autoptr(xmlDoc) definition = xml_new("network");
    xmlNode *root = xmlDocGetRootElement(definition);

    xml_put(root, "name", name);
    xml_put(root, "bridge/@stp", "off");

    g_autofree char *text = xml_format(root);
    return virNetworkCreateXML(virNetworkGetConnect(network), text);
}

static bool move_nic(virDomain *domain, xmlNode *nic, virNetwork *network, const char *link)
{
    xmlNode *source = xml_child(nic, "source");

    xmlUnsetProp(source, BAD_CAST "portid");
    xmlUnsetProp(source, BAD_CAST "bridge");
    xml_put(nic, "@type", "network");
    xml_put(nic, "source/@network", virNetworkGetName(network));
    xml_put(nic, "link/@state", link);

    g_autofree char *text = xml_format(nic);
    return virDomainUpdateDeviceFlags(domain, text, VIR_DOMAIN_DEVICE_MODIFY_LIVE) == 0;
}

static bool reconnect_nic(TfCall *call, virDomain *domain, xmlNode *nic, virNetwork *network,
                          virNetwork *temporary)
{
    const bool moved = xml_value_is(nic, "source/@network", virNetworkGetName(temporary));
    const char *link = !moved && xml_value_is(nic, "link/@state", "down") ? "down" : "up";

    if ((moved || move_nic(domain, nic, temporary, "down")) && move_nic(domain, nic, network, link))
        return true;

    g_autofree char *cause = g_strdup(virGetLastErrorMessage());
    if (virDomainIsActive(domain) == 0)
        return true;
    tf_warning(call, NULL, "A VM is not connected",
               "The NIC %s of %s could not be plugged into the network %s again: %s. Shut the VM "
               "down and start it.",
               xml_value(nic, "mac/@address"), virDomainGetName(domain), virNetworkGetName(network),
               cause);
    return false;
}

bool network_reconnect(TfCall *call, virNetwork *network)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = provider_host_lock_networks(call);
    g_autoptr(GPtrArray) domains = list_running(call, network);
    g_autoptr(virNetwork) temporary = find_temporary(network);
    bool all_connected = true;
    if (!domains)
        return false;

    for (guint i = 0; i < domains->len; i++) {
        const ListedDomain *listed = domains->pdata[i];

        XML_FOR_EACH (nic, listed->devices, "interface") {
            if (!is_unplugged(network, nic))
                continue;
            if (!temporary && !(temporary = start_temporary(network)))
                return report_libvirt(call, NULL, "plug the running VMs in again");
            all_connected &= reconnect_nic(call, listed->domain, nic, network, temporary);
        }
    }
    /* A NIC that is stuck on the temporary network needs it for the next attempt. */
    return !temporary || !all_connected || virNetworkDestroy(temporary) == 0 ||
           report_libvirt(call, NULL, "remove the temporary network");
}
