/* Makes and releases the DHCP reservations of a NIC. */
#include "terraform/providers/libvirt/reservations/reserve.h"

#include "terraform/providers/libvirt/address-text.h"
#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/network/read.h"
#include "terraform/providers/libvirt/reservations/conflicts.h"
#include "terraform/providers/libvirt/reservations/dhcp-host.h"
#include "terraform/providers/libvirt/reservations/editor.h"
#include "terraform/providers/libvirt/reservations/ownership.h"
#include "terraform/providers/libvirt/xml-path.h"

static const char *wanted_name(const ReservationEditor *editor)
{
    const char *name = tf_get_nonempty(editor->nic, "hostname");

    return name ? name : tf_get_string(editor->call->state, "name");
}

static void list_as_reserved(TfValue *nic, const char *address)
{
    g_auto(GStrv) listed = tf_get_strv(nic, "reserved_addresses");

    if (!g_strv_contains((const char *const *)listed, address))
        tf_append(nic, "reserved_addresses", tf_value_new_string(address));
}

static bool add_entry(const ReservationEditor *editor, const Subnet *subnet, const char *address,
                      GError **error)
{
    g_autoptr(xmlDoc) document = xml_new("host");
    xmlNode *entry = xmlDocGetRootElement(document);
    const char *name = wanted_name(editor);

    /* A domain's name need not be a host's, and dnsmasq would take a comma for the next field. */
    if (!g_regex_match_simple("^[A-Za-z][\\w.-]*$", name, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0))
        name = NULL;
    if (!conflicts_check_lease(editor, address, error) ||
        !conflicts_resolve_entries(editor, subnet, address, &name, error))
        return false;

    g_autofree char *mac = mac_in_upper_case(tf_get_string(editor->nic, "mac"));
    xml_put(entry, "@mac", dhcp_host_is_ipv6(address) ? NULL : mac);
    xml_put(entry, "@name", name);
    xml_put(entry, "@ip", address);

    if (!ownership_record(editor, entry) ||
        !editor_update(editor, VIR_NETWORK_UPDATE_COMMAND_ADD_LAST, subnet, entry)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, virGetLastErrorMessage());
        ownership_forget(editor->call, editor->network, address);
        return false;
    }
    list_as_reserved(editor->nic, address);
    if (name && !tf_get_nonempty(editor->nic, "hostname"))
        tf_set_string(editor->nic, "hostname", name);
    return true;
}

static bool reserve(const ReservationEditor *editor, const char *address)
{
    TfCall *call = editor->call;
    const char *path = tf_path_in(call, editor->nic, "addresses");
    const char *hostname =
        dhcp_host_is_ipv6(address) ? wanted_name(editor) : tf_get_nonempty(editor->nic, "hostname");
    const xmlNode *network = xmlDocGetRootElement(editor->description);
    const Subnet subnet = network_find_subnet(network, address);
    g_autoptr(GError) error = NULL;

    if (!subnet.node) {
        if (xml_child(network, "ip"))
            tf_warning(call, path, "The address is not reserved",
                       "%s is in none of the network's subnets.", address);
        return true;
    }

    const xmlNode *entry = dhcp_host_find(&subnet, editor->nic, address);
    if (dhcp_host_gives(entry, address) &&
        (!hostname || xml_attribute_is(entry, "name", hostname))) {
        if (ownership_is_ours(editor, entry))
            list_as_reserved(editor->nic, address);
        return true;
    }
    return add_entry(editor, &subnet, address, &error) ||
           report_error(call, path, "Cannot reserve the address", error);
}

bool reservations_make(TfCall *call, virConnect *connection, TfValue *nic)
{
    g_auto(ReservationEditor) editor = editor_open(call, connection, nic);
    g_auto(GStrv) addresses = tf_get_strv(nic, "addresses");
    const char *ipv4 = dhcp_host_first_of_family(addresses, false);
    const char *ipv6 = dhcp_host_first_of_family(addresses, true);

    if (!editor.description)
        return !tf_failed(call);
    return (!ipv4 || reserve(&editor, ipv4)) && (!ipv6 || reserve(&editor, ipv6));
}

/* Whether somebody else's entry reserves the address, for example for the guest's host name or
 * client id. */
static bool is_given_out(const ReservationEditor *editor, const Subnet *subnet, const char *address)
{
    XML_FOR_EACH (entry, xml_child(subnet->node, "dhcp"), "host") {
        if (dhcp_host_gives(entry, address) && !ownership_is_ours(editor, entry))
            return true;
    }
    return false;
}

void reservations_make_for_lease(TfCall *call, virConnect *connection, TfValue *nic)
{
    g_auto(ReservationEditor) editor = editor_open(call, connection, nic);
    g_auto(GStrv) addresses = tf_get_strv(nic, "addresses");
    const char *address = dhcp_host_first_of_family(addresses, false);
    if (!editor.description || !address)
        return;

    const Subnet subnet = network_find_subnet(xmlDocGetRootElement(editor.description), address);
    const xmlNode *entry = dhcp_host_find(&subnet, nic, address);
    g_autoptr(GError) error = NULL;
    if (entry && ownership_is_ours(&editor, entry))
        list_as_reserved(nic, xml_attribute(entry, "ip"));
    else if (subnet.node && !entry && !is_given_out(&editor, &subnet, address) &&
             !add_entry(&editor, &subnet, address, &error))
        tf_warning(call, tf_path_in(call, nic, NULL), "The address may change",
                   "It could not be reserved: %s", error->message);
}

/* Adds to `reserved_addresses` the entries that an apply made before it was killed, and that
 * therefore never reached the state. */
static void list_recorded_entries(const ReservationEditor *editor)
{
    XML_FOR_EACH (ip, xmlDocGetRootElement(editor->description), "ip") {
        XML_FOR_EACH (entry, xml_child(ip, "dhcp"), "host") {
            if (same_mac(xml_attribute(entry, "mac"), tf_get_string(editor->nic, "mac")) &&
                ownership_is_ours(editor, entry))
                list_as_reserved(editor->nic, xml_attribute(entry, "ip"));
        }
    }
}

bool reservations_release(TfCall *call, virConnect *connection, TfValue *nic)
{
    g_auto(ReservationEditor) editor = editor_open(call, connection, nic);

    list_recorded_entries(&editor);
    g_auto(GStrv) addresses = tf_get_strv(nic, "reserved_addresses");
    for (char **address = addresses; *address; address++) {
        const Subnet subnet =
            network_find_subnet(xmlDocGetRootElement(editor.description), *address);
        const xmlNode *entry = dhcp_host_find(&subnet, nic, *address);

        if (dhcp_host_gives(entry, *address) &&
            !editor_update(&editor, VIR_NETWORK_UPDATE_COMMAND_DELETE, &subnet, entry))
            return report_libvirt(call, NULL, "release the address %s", *address);
        if (editor.network && !ownership_forget(call, editor.network, *address))
            return false;
    }
    tf_set(nic, "reserved_addresses", tf_value_new_list());
    return true;
}
