/* DHCP host entries for the NICs of a libvirt_domain. */
#include "terraform/resources/libvirt/reservations.h"

#include "terraform/resources/libvirt/network.h"
#include "terraform/resources/libvirt/state.h"
#include "terraform/resources/libvirt/xml-path.h"

#define QEMU_MAC_PREFIX "52:54:00:"

/* One NIC's view of its network, while it has that to itself. */
typedef struct {
    TfCall *call;
    TfValue *nic;
    GMutexLocker *locker;
    virNetwork *network; /* NULL if the NIC is on none */
    xmlDoc *description;
} Editor;

/* An <ip>, and its index as libvirt counts them. */
typedef struct {
    const xmlNode *node;
    int index;
} Subnet;

static void editor_clear(Editor *editor)
{
    g_clear_pointer(&editor->description, xmlFreeDoc);
    if (editor->network)
        virNetworkFree(editor->network);
    g_clear_pointer(&editor->locker, g_mutex_locker_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Editor, editor_clear)

static Editor editor_open(TfCall *call, virConnect *connection, TfValue *nic)
{
    const char *name = tf_get_nonempty(nic, "network_name");
    Editor editor = { .call = call, .nic = nic, .locker = host_lock_networks(call) };

    editor.network = name ? virNetworkLookupByName(connection, name) : NULL;
    if (editor.network)
        editor.description = network_describe(call, editor.network);
    else if (name && !last_error_is(VIR_ERR_NO_NETWORK))
        report_libvirt(call, tf_path_in(call, nic, "network_name"), "find the network");
    return editor;
}

static bool is_ipv6(const char *address)
{
    return strchr(address, ':') != NULL;
}

static Subnet find_subnet(const xmlNode *network, const char *text)
{
    Address address;
    Address range;
    int index = 0;

    XML_FOR_EACH (ip, network, "ip") {
        if (address_parse(text, &address) && network_read_address(ip, &range) &&
            network_contains(&range, &address))
            return (Subnet){ ip, index };
        index++;
    }
    return (Subnet){ 0 };
}

/* DHCPv6 knows no MACs: there, an entry goes by the host's name, and is told by its address. */
static bool is_for(const xmlNode *entry, const TfValue *nic, const char *address)
{
    if (is_ipv6(address))
        return same_address(xml_attribute(entry, "ip"), address);
    return same_mac(xml_attribute(entry, "mac"), tf_get_string(nic, "mac"));
}

static const xmlNode *find_entry(const Subnet *subnet, const TfValue *nic, const char *address)
{
    XML_FOR_EACH (entry, xml_child(subnet->node, "dhcp"), "host") {
        if (is_for(entry, nic, address))
            return entry;
    }
    return NULL;
}

static bool gives(const xmlNode *entry, const char *address)
{
    return same_address(xml_attribute(entry, "ip"), address);
}

static bool edit(const Editor *editor, virNetworkUpdateCommand command, const Subnet *subnet,
                 const xmlNode *entry)
{
    return network_edit(editor->network, command, VIR_NETWORK_SECTION_IP_DHCP_HOST, subnet->index,
                        entry);
}

static bool has_nic(virDomain *domain, const char *mac)
{
    g_autofree char *text = virDomainGetXMLDesc(domain, 0);
    g_autoptr(xmlDoc) document = text ? xml_parse(text, "domain", NULL) : NULL;

    XML_FOR_EACH (nic, xml_child(xmlDocGetRootElement(document), "devices"), "interface") {
        if (same_mac(xml_value(nic, "mac/@address"), mac))
            return true;
    }
    return false;
}

/* The name of the domain that has a MAC. NULL means that its entry or lease is left over. */
static char *find_holder(virNetwork *network, const char *mac)
{
    virConnect *connection = virNetworkGetConnect(network);
    g_autofree virDomain **domains = NULL;
    const int count = mac ? virConnectListAllDomains(connection, &domains, 0) : 0;
    char *holder = count < 0 ? g_strdup("that cannot be listed") : NULL;

    for (int i = 0; i < count; i++) {
        if (!holder && has_nic(domains[i], mac))
            holder = g_strdup(virDomainGetName(domains[i]));
        virDomainFree(domains[i]);
    }
    return holder;
}

static const char *wanted_name(const Editor *editor)
{
    const char *name = tf_get_nonempty(editor->nic, "hostname");

    return name ? name : tf_get_string(editor->call->state, "name");
}

/* Only an entry for one of QEMU's MACs can be a destroyed domain's: others are somebody's own. */
static bool may_be_left_over(const xmlNode *entry)
{
    const char *mac = xml_attribute(entry, "mac");

    return mac && g_str_has_prefix(mac, QEMU_MAC_PREFIX);
}

/* An IPv6 entry has no MAC to tell whose it is, so none is removed to make room; and a new one
 * cannot do without its name. The NIC's own entries have been released by now. */
static bool check_ipv6_room(const Subnet *subnet, const char *address, const char *name,
                            GError **error)
{
    XML_FOR_EACH (entry, xml_child(subnet->node, "dhcp"), "host") {
        const char *holder = xml_attribute(entry, "name");
        const char *taken = xml_attribute(entry, "ip");

        if (gives(entry, address) || (name && xml_attribute_is(entry, "name", name))) {
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                        "%s is reserved for the host %s. Choose another %s, or remove that entry "
                        "with `virsh net-update` if it is left over.",
                        taken ? taken : "An entry", holder ? holder : "with another client id",
                        gives(entry, address) ? "address" : "hostname");
            return false;
        }
    }
    return true;
}

/* libvirt allows a MAC, an address and a name once each. Removes the entries that are in the way
 * and serve no other NIC; where one that stays has the name, the new entry goes without. */
static bool make_room(const Editor *editor, const Subnet *subnet, const char *address,
                      const char **name, GError **error)
{
    if (is_ipv6(address))
        return check_ipv6_room(subnet, address, *name, error);

    XML_FOR_EACH (entry, xml_child(subnet->node, "dhcp"), "host") {
        const bool own = is_for(entry, editor->nic, address);
        const bool has_name = *name && xml_attribute_is(entry, "name", *name);
        if (!own && !has_name && !gives(entry, address))
            continue;

        g_autofree char *holder =
            own ? NULL : find_holder(editor->network, xml_attribute(entry, "mac"));
        if (holder && gives(entry, address)) {
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS, "%s is reserved for the domain %s.",
                        address, holder);
            return false;
        }
        if (holder || (!own && !gives(entry, address) && !may_be_left_over(entry))) {
            *name = NULL;
        } else if (!edit(editor, VIR_NETWORK_UPDATE_COMMAND_DELETE, subnet, entry)) {
            g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, virGetLastErrorMessage());
            return false;
        }
    }
    return true;
}

static bool add_entry(const Editor *editor, const Subnet *subnet, const char *address,
                      GError **error)
{
    g_autoptr(xmlDoc) document = xml_new("host");
    xmlNode *entry = xmlDocGetRootElement(document);
    const char *name = wanted_name(editor);

    /* A domain's name need not be a host's, and dnsmasq would take a comma for the next field. */
    if (!g_regex_match_simple("^[A-Za-z][\\w.-]*$", name, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0))
        name = NULL;
    if (!make_room(editor, subnet, address, &name, error))
        return false;

    g_autofree char *mac = mac_in_upper_case(tf_get_string(editor->nic, "mac"));
    xml_put(entry, "@mac", is_ipv6(address) ? NULL : mac);
    xml_put(entry, "@name", name);
    xml_put(entry, "@ip", address);
    if (!edit(editor, VIR_NETWORK_UPDATE_COMMAND_ADD_LAST, subnet, entry)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, virGetLastErrorMessage());
        return false;
    }
    tf_append(editor->nic, "reserved_addresses", tf_value_new_string(address));
    if (name && !tf_get_nonempty(editor->nic, "hostname"))
        tf_set_string(editor->nic, "hostname", name);
    return true;
}

static bool reserve(const Editor *editor, const char *address, bool random_mac)
{
    TfCall *call = editor->call;
    const char *path = tf_path_in(call, editor->nic, "addresses");
    const char *hostname =
        is_ipv6(address) ? wanted_name(editor) : tf_get_nonempty(editor->nic, "hostname");
    const xmlNode *network = xmlDocGetRootElement(editor->description);
    const Subnet subnet = find_subnet(network, address);
    g_autoptr(GError) error = NULL;

    if (!subnet.node) {
        if (xml_child(network, "ip"))
            tf_warning(call, path, "The address is not reserved",
                       "%s is in none of the network's subnets.", address);
        return true;
    }

    const xmlNode *entry = find_entry(&subnet, editor->nic, address);
    if (gives(entry, address) && (!hostname || xml_attribute_is(entry, "name", hostname))) {
        /* An entry for a random MAC can only be from an apply that was killed. */
        if (random_mac)
            tf_append(editor->nic, "reserved_addresses", tf_value_new_string(address));
        return true;
    }
    return add_entry(editor, &subnet, address, &error) ||
           report_error(call, path, "Cannot reserve the address", error);
}

static const char *first_of_family(GStrv addresses, bool ipv6)
{
    while (*addresses && is_ipv6(*addresses) != ipv6)
        addresses++;
    return *addresses;
}

bool reservations_make(TfCall *call, virConnect *connection, TfValue *nic, bool random_mac)
{
    g_auto(Editor) editor = editor_open(call, connection, nic);
    g_auto(GStrv) addresses = tf_get_strv(nic, "addresses");
    const char *ipv4 = first_of_family(addresses, false);
    const char *ipv6 = first_of_family(addresses, true);

    if (!editor.description)
        return !tf_failed(call);
    return (!ipv4 || reserve(&editor, ipv4, random_mac)) &&
           (!ipv6 || reserve(&editor, ipv6, false));
}

char *reservations_abandoned_mac(virNetwork *network, const TfValue *nic)
{
    g_auto(GStrv) addresses = tf_get_strv(nic, "addresses");
    const char *address = first_of_family(addresses, false);
    g_autofree virNetworkDHCPLease **leases = NULL;
    const int count = address ? virNetworkGetDHCPLeases(network, NULL, &leases, 0) : 0;
    g_autofree char *mac = NULL;

    for (int i = 0; i < count; i++) {
        if (!mac && same_address(leases[i]->ipaddr, address))
            mac = g_strdup(leases[i]->mac);
        virNetworkDHCPLeaseFree(leases[i]);
    }
    if (!mac || !g_str_has_prefix(mac, QEMU_MAC_PREFIX))
        return NULL;

    g_autofree char *holder = find_holder(network, mac);
    return holder ? NULL : g_steal_pointer(&mac);
}

/* By an entry that goes by the guest's name or client id, for one. */
static bool is_given_out(const Subnet *subnet, const char *address)
{
    XML_FOR_EACH (entry, xml_child(subnet->node, "dhcp"), "host") {
        if (gives(entry, address) && !may_be_left_over(entry))
            return true;
    }
    return false;
}

void reservations_pin(TfCall *call, virConnect *connection, TfValue *nic)
{
    g_auto(Editor) editor = editor_open(call, connection, nic);
    g_auto(GStrv) addresses = tf_get_strv(nic, "addresses");
    const char *address = first_of_family(addresses, false);
    if (!editor.description || !address)
        return;

    const Subnet subnet = find_subnet(xmlDocGetRootElement(editor.description), address);
    g_autoptr(GError) error = NULL;
    if (subnet.node && !find_entry(&subnet, nic, address) && !is_given_out(&subnet, address) &&
        !add_entry(&editor, &subnet, address, &error))
        tf_warning(call, tf_path_in(call, nic, NULL), "The address may change",
                   "It could not be reserved: %s", error->message);
}

bool reservations_release(TfCall *call, virConnect *connection, TfValue *nic)
{
    g_auto(GStrv) addresses = tf_get_strv(nic, "reserved_addresses");
    if (!*addresses)
        return true;

    g_auto(Editor) editor = editor_open(call, connection, nic);
    for (char **address = addresses; *address; address++) {
        const Subnet subnet = find_subnet(xmlDocGetRootElement(editor.description), *address);
        const xmlNode *entry = find_entry(&subnet, nic, *address);

        if (gives(entry, *address) &&
            !edit(&editor, VIR_NETWORK_UPDATE_COMMAND_DELETE, &subnet, entry))
            return report_libvirt(call, NULL, "release the address %s", *address);
    }
    tf_set(nic, "reserved_addresses", tf_value_new_list());
    return true;
}

/* A configured address that is missing from the state makes the next plan reserve it again. */
static void forget_lost_entries(TfValue *nic, const xmlNode *network)
{
    g_auto(GStrv) addresses = tf_get_strv(nic, "reserved_addresses");

    tf_set(nic, "reserved_addresses", tf_value_new_list());
    for (char **address = addresses; *address; address++) {
        const Subnet subnet = find_subnet(network, *address);
        const xmlNode *entry = find_entry(&subnet, nic, *address);
        const char *name = is_ipv6(*address) ? tf_get_nonempty(nic, "hostname") : NULL;

        /* Under another name, an IPv6 entry is one that somebody has put in the place of ours. */
        if (gives(entry, *address) && (!name || xml_attribute_is(entry, "name", name)))
            tf_append(nic, "reserved_addresses", tf_value_new_string(*address));
        else if (tf_get_bool(nic, "addresses_configured"))
            tf_set(nic, "addresses", tf_value_new_list());
    }
}

/* The peer empties `addresses` while the guest has no lease, and an import starts with none. */
static void read_entry(TfValue *nic, const xmlNode *entry)
{
    const char *address = xml_attribute(entry, "ip");

    if (!tf_get_nonempty(nic, "hostname"))
        tf_set_string(nic, "hostname", xml_attribute(entry, "name"));
    if (address && tf_is_null(nic, "addresses_configured") && tf_count(nic, "addresses") == 0)
        tf_append(nic, "addresses", tf_value_new_string(address));
}

void reservations_read(TfValue *nic, const xmlNode *network)
{
    forget_lost_entries(nic, network);
    XML_FOR_EACH (ip, network, "ip") {
        XML_FOR_EACH (entry, xml_child(ip, "dhcp"), "host") {
            if (same_mac(xml_attribute(entry, "mac"), tf_get_string(nic, "mac")))
                read_entry(nic, entry);
        }
    }
}
