/* The host record of a reservation has the network's name and the address as its subject. Its text
 * is the entry's MAC or, for IPv6, its host name. */
#include "terraform/providers/libvirt/reservations/ownership.h"

#include "terraform/providers/libvirt/address-text.h"
#include "terraform/providers/libvirt/host-record.h"
#include "terraform/providers/libvirt/reservations/dhcp-host.h"
#include "util/address.h"

#define RECORD_KIND "reservation"

static char *record_subject(virNetwork *network, const char *address)
{
    Address parsed;

    return g_strjoin(" ", virNetworkGetName(network),
                     address_parse(address, &parsed) ? address_text(&parsed).text : address, NULL);
}

bool ownership_record(const ReservationEditor *editor, const xmlNode *entry)
{
    g_autofree char *subject = record_subject(editor->network, xml_attribute(entry, "ip"));

    return host_record_write(editor->call, virNetworkGetConnect(editor->network), RECORD_KIND,
                             subject, dhcp_host_client(entry), 0);
}

bool ownership_forget(TfCall *call, virNetwork *network, const char *address)
{
    g_autofree char *subject = record_subject(network, address);

    return host_record_remove(call, virNetworkGetConnect(network), RECORD_KIND, subject);
}

bool ownership_is_ours(const ReservationEditor *editor, const xmlNode *entry)
{
    const char *address = xml_attribute(entry, "ip");
    g_autofree char *subject = address ? record_subject(editor->network, address) : NULL;
    g_autoptr(HostRecord) record =
        subject ? host_record_read(editor->call, virNetworkGetConnect(editor->network), RECORD_KIND,
                                   subject)
                : NULL;

    return record && record->by_this_project && g_str_equal(record->text, dhcp_host_client(entry));
}

/* dmacvicar/libvirt keeps no list of its entries, but it writes each with a name and an upper-case
 * MAC. A NIC comes from that provider if its prior state has no `addresses_configured`. */
bool ownership_is_upstreams(const ReservationEditor *editor, const xmlNode *entry)
{
    const TfValue *nics = tf_get(editor->call->prior, "network_interface");
    g_autofree char *mac = mac_in_upper_case(tf_get_string(editor->nic, "mac"));

    if (!mac || !xml_attribute_is(entry, "mac", mac) || !xml_attribute(entry, "name"))
        return false;
    for (size_t i = 0; i < tf_count(nics, NULL); i++) {
        const TfValue *before = tf_item(nics, NULL, i);

        if (same_mac(tf_get_string(before, "mac"), mac))
            return tf_is_null(before, "addresses_configured");
    }
    return false;
}
