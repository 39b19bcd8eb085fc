/* Terraform deletes the old network and creates the new one in separate calls, and may be killed
 * between the two. So the reservations are kept in a host record (see host-record.h), as <host>
 * elements of a <dhcp>. */
#include "terraform/providers/libvirt/network/carry-reservations.h"

#include <libvirt/virterror.h>

#include "terraform/providers/libvirt/host-record.h"
#include "terraform/providers/libvirt/network/control.h"
#include "terraform/providers/libvirt/network/definition.h"
#include "terraform/providers/libvirt/network/lookup.h"
#include "terraform/providers/libvirt/network/read.h"
#include "terraform/providers/libvirt/reservations/ownership.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/xml-path.h"

#define RECORD_KIND "reservations of a deleted network"

static bool reserves(const xmlNode *network, const char *address)
{
    XML_FOR_EACH (ip, network, "ip") {
        XML_FOR_EACH (entry, xml_child(ip, "dhcp"), "host") {
            if (xml_attribute_is(entry, "ip", address))
                return true;
        }
    }
    return false;
}

bool network_save_reservations(TfCall *call, virNetwork *network)
{
    /* Reservations from the stylesheet are not saved, since the new stylesheet decides on those. */
    g_autoptr(xmlDoc) definition = network_definition(call->state);
    g_autoptr(xmlDoc) configured = stylesheet_apply(call, definition);
    g_autoptr(xmlDoc) current = configured ? network_describe(call, network) : NULL;
    g_autoptr(xmlDoc) saved = xml_new("dhcp");
    xmlNode *entries = xmlDocGetRootElement(saved);
    if (!current)
        return false;

    XML_FOR_EACH (ip, xmlDocGetRootElement(current), "ip") {
        XML_FOR_EACH (entry, xml_child(ip, "dhcp"), "host") {
            const char *address = xml_attribute(entry, "ip");

            if (address && !reserves(xmlDocGetRootElement(configured), address))
                xmlAddChild(entries, xmlDocCopyNode(entry, saved, true));
        }
    }

    g_autofree char *text = xml_format(entries);
    return !xml_child(entries, "host") ||
           host_record_write(call, virNetworkGetConnect(network), RECORD_KIND,
                             tf_get_string(call->state, "name"), text, 0);
}

static bool restore_entry(TfCall *call, virNetwork *network, const xmlNode *description,
                          const xmlNode *entry)
{
    const char *address = xml_attribute(entry, "ip");
    if (!address || reserves(description, address))
        return true;

    const Subnet subnet = network_find_subnet(description, address);
    if (subnet.node && network_edit(network, VIR_NETWORK_UPDATE_COMMAND_ADD_LAST,
                                    VIR_NETWORK_SECTION_IP_DHCP_HOST, subnet.index, entry))
        return true;

    g_autofree char *text = xml_format(entry);
    tf_warning(call, NULL, "A reservation could not be kept",
               "The network that this one replaces had %s: %s.", text,
               subnet.node ? virGetLastErrorMessage() : "none of the new subnets holds it");
    return ownership_forget(call, network, address);
}

bool network_restore_reservations(TfCall *call, virNetwork *network)
{
    virConnect *connection = virNetworkGetConnect(network);
    const char *name = tf_get_string(call->state, "name");
    g_autoptr(HostRecord) record = host_record_read(call, connection, RECORD_KIND, name);
    if (!record)
        return !tf_failed(call);

    g_autoptr(xmlDoc) saved =
        record->by_this_project ? xml_parse(record->text, "dhcp", NULL) : NULL;
    g_autoptr(xmlDoc) current = network_describe(call, network);
    XML_FOR_EACH (entry, xmlDocGetRootElement(saved), "host") {
        if (!current || !restore_entry(call, network, xmlDocGetRootElement(current), entry))
            return false;
    }
    return host_record_remove(call, connection, RECORD_KIND, name);
}
