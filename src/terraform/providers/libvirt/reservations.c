/* DHCP host entries for the NICs of a libvirt_domain. */
#include "terraform/providers/libvirt/reservations.h"

#include "terraform/providers/libvirt/network/resource.h"
#include "terraform/providers/libvirt/note.h"
#include "terraform/providers/libvirt/state.h"
#include "terraform/providers/libvirt/xml-path.h"

#define QEMU_MAC_PREFIX "52:54:00:"

/* The text of a note is the entry's MAC or, for IPv6, its name. */
#define NOTE_KIND "reservation"

/* One NIC's view of its network, while it has that to itself. */
typedef struct {
    TfCall *call;
    TfValue *nic;
    GMutexLocker *locker;
    virNetwork *network; /* NULL if the NIC is on none */
    xmlDoc *description;
} Editor;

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
    Editor editor = { .call = call, .nic = nic, .locker = provider_host_lock_networks(call) };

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

static char *note_subject(virNetwork *network, const char *address)
{
    Address parsed;

    return g_strjoin(" ", virNetworkGetName(network),
                     address_parse(address, &parsed) ? address_text(&parsed).text : address, NULL);
}

static const char *note_text(const xmlNode *entry)
{
    return xml_attribute(entry, "mac") ?: xml_attribute(entry, "name") ?: "";
}

bool reservations_forget(TfCall *call, virNetwork *network, const char *address)
{
    g_autofree char *subject = note_subject(network, address);

    return note_remove(call, virNetworkGetConnect(network), NOTE_KIND, subject);
}

static bool was_made_by_this_project(const Editor *editor, const xmlNode *entry)
{
    const char *address = xml_attribute(entry, "ip");
    g_autofree char *subject = address ? note_subject(editor->network, address) : NULL;
    g_autoptr(Note) note =
        subject ? note_read(editor->call, virNetworkGetConnect(editor->network), NOTE_KIND, subject)
                : NULL;

    return note && note->by_this_project && g_str_equal(note->text, note_text(entry));
}

/* The peer keeps no account of its entries. It writes their MACs in upper case, with a name. Only
 * a domain that is being updated can be one that the peer has made. */
static bool was_made_by_the_peer(const Editor *editor, const xmlNode *entry)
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
                    address, *note_text(entry) ? note_text(entry) : "another host");
    return false;
}

static bool delete_entry(const Editor *editor, const Subnet *subnet, const xmlNode *entry,
                         GError **error)
{
    const char *address = xml_attribute(entry, "ip");

    if (!edit(editor, VIR_NETWORK_UPDATE_COMMAND_DELETE, subnet, entry)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, virGetLastErrorMessage());
        return false;
    }
    if (address)
        reservations_forget(editor->call, editor->network, address);
    return true;
}

/* libvirt allows a MAC, an address and a name once each. Of the entries that are in the way, this
 * removes those that this project made, and that serve no other NIC. Where one that stays has only
 * the name, the new entry goes without a name. */
static bool make_room(const Editor *editor, const Subnet *subnet, const char *address,
                      const char **name, GError **error)
{
    g_autoptr(GPtrArray) outdated = g_ptr_array_new();

    if (is_ipv6(address))
        return check_ipv6_room(subnet, address, *name, error);

    XML_FOR_EACH (entry, xml_child(subnet->node, "dhcp"), "host") {
        const bool has_mac = is_for(entry, editor->nic, address);
        const bool has_name = *name && xml_attribute_is(entry, "name", *name);
        if (!has_mac && !has_name && !gives(entry, address))
            continue;

        g_autofree char *holder =
            has_mac ? NULL : find_holder(editor->network, xml_attribute(entry, "mac"));
        if (!holder &&
            (was_made_by_this_project(editor, entry) || was_made_by_the_peer(editor, entry)))
            g_ptr_array_add(outdated, entry);
        else if (has_mac || gives(entry, address))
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

/* Sets *mac to the MAC that has a lease on the address, if any has. */
static bool find_lease(virNetwork *network, const char *address, char **mac)
{
    g_autofree virNetworkDHCPLease **leases = NULL;
    const int count = virNetworkGetDHCPLeases(network, NULL, &leases, 0);

    for (int i = 0; i < count; i++) {
        if (!*mac && same_address(leases[i]->ipaddr, address))
            *mac = g_strdup(leases[i]->mac);
        virNetworkDHCPLeaseFree(leases[i]);
    }
    return count >= 0 || last_error_is(VIR_ERR_NO_SUPPORT);
}

/* A MAC that is not one of QEMU's belongs to something else on the bridge, such as a container. */
static bool is_abandoned(virNetwork *network, const char *mac)
{
    if (!mac || !g_str_has_prefix(mac, QEMU_MAC_PREFIX))
        return false;

    g_autofree char *holder = find_holder(network, mac);
    return !holder;
}

/* The guest that has the lease would lose its address at the next renewal. */
static bool check_not_leased(const Editor *editor, const char *address, GError **error)
{
    g_autofree char *mac = NULL;

    if (!find_lease(editor->network, address, &mac)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, virGetLastErrorMessage());
        return false;
    }
    if (!mac || same_mac(mac, tf_get_string(editor->nic, "mac")) ||
        is_abandoned(editor->network, mac))
        return true;

    g_autofree char *holder = find_holder(editor->network, mac);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                "%s is leased to %s%s. Choose another address, such as one outside the DHCP range.",
                address, holder ? "the domain " : "", holder ? holder : mac);
    return false;
}

static void list_as_reserved(TfValue *nic, const char *address)
{
    g_auto(GStrv) listed = tf_get_strv(nic, "reserved_addresses");

    if (!g_strv_contains((const char *const *)listed, address))
        tf_append(nic, "reserved_addresses", tf_value_new_string(address));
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
    if (!check_not_leased(editor, address, error) ||
        !make_room(editor, subnet, address, &name, error))
        return false;

    g_autofree char *mac = mac_in_upper_case(tf_get_string(editor->nic, "mac"));
    xml_put(entry, "@mac", is_ipv6(address) ? NULL : mac);
    xml_put(entry, "@name", name);
    xml_put(entry, "@ip", address);

    g_autofree char *subject = note_subject(editor->network, address);
    if (!note_write(editor->call, virNetworkGetConnect(editor->network), NOTE_KIND, subject,
                    note_text(entry), 0) ||
        !edit(editor, VIR_NETWORK_UPDATE_COMMAND_ADD_LAST, subnet, entry)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, virGetLastErrorMessage());
        reservations_forget(editor->call, editor->network, address);
        return false;
    }
    list_as_reserved(editor->nic, address);
    if (name && !tf_get_nonempty(editor->nic, "hostname"))
        tf_set_string(editor->nic, "hostname", name);
    return true;
}

static bool reserve(const Editor *editor, const char *address)
{
    TfCall *call = editor->call;
    const char *path = tf_path_in(call, editor->nic, "addresses");
    const char *hostname =
        is_ipv6(address) ? wanted_name(editor) : tf_get_nonempty(editor->nic, "hostname");
    const xmlNode *network = xmlDocGetRootElement(editor->description);
    const Subnet subnet = network_find_subnet(network, address);
    g_autoptr(GError) error = NULL;

    if (!subnet.node) {
        if (xml_child(network, "ip"))
            tf_warning(call, path, "The address is not reserved",
                       "%s is in none of the network's subnets.", address);
        return true;
    }

    const xmlNode *entry = find_entry(&subnet, editor->nic, address);
    if (gives(entry, address) && (!hostname || xml_attribute_is(entry, "name", hostname))) {
        if (was_made_by_this_project(editor, entry))
            list_as_reserved(editor->nic, address);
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

bool reservations_make(TfCall *call, virConnect *connection, TfValue *nic)
{
    g_auto(Editor) editor = editor_open(call, connection, nic);
    g_auto(GStrv) addresses = tf_get_strv(nic, "addresses");
    const char *ipv4 = first_of_family(addresses, false);
    const char *ipv6 = first_of_family(addresses, true);

    if (!editor.description)
        return !tf_failed(call);
    return (!ipv4 || reserve(&editor, ipv4)) && (!ipv6 || reserve(&editor, ipv6));
}

/* The MAC of the entry that gives the address to a host with the NIC's name. */
static char *find_namesake(virNetwork *network, const char *address, const char *name)
{
    g_autofree char *text = name ? virNetworkGetXMLDesc(network, 0) : NULL;
    g_autoptr(xmlDoc) document = text ? xml_parse(text, "network", NULL) : NULL;
    const Subnet subnet = network_find_subnet(xmlDocGetRootElement(document), address);

    XML_FOR_EACH (entry, xml_child(subnet.node, "dhcp"), "host") {
        if (gives(entry, address) && xml_attribute_is(entry, "name", name))
            return g_strdup(xml_attribute(entry, "mac"));
    }
    return NULL;
}

char *reservations_abandoned_mac(virNetwork *network, const TfValue *nic, const char *domain_name)
{
    g_auto(GStrv) addresses = tf_get_strv(nic, "addresses");
    const char *address = first_of_family(addresses, false);
    if (!address)
        return NULL;

    g_autofree char *mac =
        find_namesake(network, address, tf_get_nonempty(nic, "hostname") ?: domain_name);
    if (!mac)
        find_lease(network, address, &mac);
    return is_abandoned(network, mac) ? g_steal_pointer(&mac) : NULL;
}

/* By an entry that goes by the guest's name or client id, for one. */
static bool is_given_out(const Editor *editor, const Subnet *subnet, const char *address)
{
    XML_FOR_EACH (entry, xml_child(subnet->node, "dhcp"), "host") {
        if (gives(entry, address) && !was_made_by_this_project(editor, entry))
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

    const Subnet subnet = network_find_subnet(xmlDocGetRootElement(editor.description), address);
    const xmlNode *entry = find_entry(&subnet, nic, address);
    g_autoptr(GError) error = NULL;
    if (entry && was_made_by_this_project(&editor, entry))
        list_as_reserved(nic, xml_attribute(entry, "ip"));
    else if (subnet.node && !entry && !is_given_out(&editor, &subnet, address) &&
             !add_entry(&editor, &subnet, address, &error))
        tf_warning(call, tf_path_in(call, nic, NULL), "The address may change",
                   "It could not be reserved: %s", error->message);
}

/* An apply that was killed has made entries without listing them in the state. */
static void list_noted_entries(const Editor *editor)
{
    XML_FOR_EACH (ip, xmlDocGetRootElement(editor->description), "ip") {
        XML_FOR_EACH (entry, xml_child(ip, "dhcp"), "host") {
            if (same_mac(xml_attribute(entry, "mac"), tf_get_string(editor->nic, "mac")) &&
                was_made_by_this_project(editor, entry))
                list_as_reserved(editor->nic, xml_attribute(entry, "ip"));
        }
    }
}

bool reservations_release(TfCall *call, virConnect *connection, TfValue *nic)
{
    g_auto(Editor) editor = editor_open(call, connection, nic);

    list_noted_entries(&editor);
    g_auto(GStrv) addresses = tf_get_strv(nic, "reserved_addresses");
    for (char **address = addresses; *address; address++) {
        const Subnet subnet =
            network_find_subnet(xmlDocGetRootElement(editor.description), *address);
        const xmlNode *entry = find_entry(&subnet, nic, *address);

        if (gives(entry, *address) &&
            !edit(&editor, VIR_NETWORK_UPDATE_COMMAND_DELETE, &subnet, entry))
            return report_libvirt(call, NULL, "release the address %s", *address);
        if (editor.network && !reservations_forget(call, editor.network, *address))
            return false;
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
        const Subnet subnet = network_find_subnet(network, *address);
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
