/* Reads from the XML of a libvirt network which addresses it hands out, and for how long. */
#include "hypervisors/libvirt/network-xml.h"

#include "util/xml.h"

#include <string.h>

/* dnsmasq's default lease times, in seconds. */
enum {
    IPV4_LEASE_TIME = 60 * 60,
    IPV6_LEASE_TIME = 24 * 60 * 60,
    LEASE_TIME_UNSET = -1,
};

/* A <range> element, or a <host> element as a range of one address. */
typedef struct {
    Address first;
    Address last;
    int64_t lease_time;
} Range;

struct NetworkDef {
    char *name;
    bool has_dhcp;
    bool is_private;
    bool has_raw_dhcp_options; /* dnsmasq options, which can set lease times of their own */
    GArray *ranges;            /* of Range */
    GArray *hosts;             /* of Range: those that have a lease time of their own */
    GHashTable *reserved;      /* a MAC's text -> GArray of Address */
};

static bool read_address(const xmlNode *node, const char *attribute, Address *address)
{
    const char *text = xml_attribute(node, attribute);
    return text && address_parse(text, address);
}

static int64_t read_lease_time(const xmlNode *parent)
{
    const xmlNode *lease = xml_child(parent, "lease");
    const int64_t count = xml_attribute_int(lease, "expiry", LEASE_TIME_UNSET);

    if (count < 0 || count > UINT32_MAX)
        return LEASE_TIME_UNSET;
    if (xml_attribute_is(lease, "unit", "seconds"))
        return count;
    return xml_attribute_is(lease, "unit", "hours") ? count * 60 * 60 : count * 60;
}

static void reserve(NetworkDef *network, const Mac *mac, const Address *address)
{
    const MacText key = mac_text(mac);
    GArray *addresses = g_hash_table_lookup(network->reserved, key.text);

    if (!addresses) {
        addresses = g_array_new(false, false, sizeof(Address));
        g_hash_table_insert(network->reserved, g_strdup(key.text), addresses);
    }
    g_array_append_vals(addresses, address, 1);
}

static void read_host(NetworkDef *network, const xmlNode *node)
{
    const char *written_mac = xml_attribute(node, "mac");
    Range host = { .lease_time = read_lease_time(node) };
    Mac mac;

    if (!read_address(node, "ip", &host.first))
        return;
    host.last = host.first;
    if (host.lease_time != LEASE_TIME_UNSET)
        g_array_append_val(network->hosts, host);
    if (written_mac && mac_parse(written_mac, &mac))
        reserve(network, &mac, &host.first);
}

static void read_dhcp(NetworkDef *network, const xmlNode *dhcp)
{
    XML_FOR_EACH (node, dhcp, "range") {
        Range range = { .lease_time = read_lease_time(node) };
        if (read_address(node, "start", &range.first) && read_address(node, "end", &range.last))
            g_array_append_val(network->ranges, range);
    }
    XML_FOR_EACH (node, dhcp, "host")
        read_host(network, node);
    if (dhcp)
        network->has_dhcp = true;
}

static bool has_raw_dhcp_options(const xmlNode *root)
{
    XML_FOR_EACH (option, xml_child(root, "options"), "option") {
        const char *value = xml_attribute(option, "value");
        if (value && (strstr(value, "dhcp-range") || strstr(value, "dhcp-host")))
            return true;
    }
    return false;
}

/* On an "open" network the host's owner writes the firewall rules, which are often those of NAT. */
static bool is_private(const xmlNode *forward)
{
    return !xml_attribute(forward, "mode") || xml_attribute_is(forward, "mode", "nat") ||
           xml_attribute_is(forward, "mode", "open");
}

NetworkDef *libvirt_network_parse(const char *xml, GError **error)
{
    g_autoptr(xmlDoc) document = xml_parse(xml, "network", error);
    if (!document)
        return NULL;

    const xmlNode *root = xmlDocGetRootElement(document);
    const char *name = xml_text(xml_child(root, "name"));
    NetworkDef *network = g_atomic_rc_box_new0(NetworkDef);

    network->name = g_strdup(name ? name : "");
    network->is_private = is_private(xml_child(root, "forward"));
    network->has_raw_dhcp_options = has_raw_dhcp_options(root);
    network->has_dhcp = network->has_raw_dhcp_options;
    network->ranges = g_array_new(false, false, sizeof(Range));
    network->hosts = g_array_new(false, false, sizeof(Range));
    network->reserved =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    XML_FOR_EACH (ip, root, "ip")
        read_dhcp(network, xml_child(ip, "dhcp"));
    return network;
}

NetworkDef *libvirt_network_ref(NetworkDef *network)
{
    return g_atomic_rc_box_acquire(network);
}

static void network_clear(void *data)
{
    NetworkDef *network = data;
    g_free(network->name);
    g_array_unref(network->ranges);
    g_array_unref(network->hosts);
    g_hash_table_unref(network->reserved);
}

void libvirt_network_unref(NetworkDef *network)
{
    g_atomic_rc_box_release_full(network, network_clear);
}

const char *libvirt_network_name(const NetworkDef *network)
{
    return network->name;
}

bool libvirt_network_has_dhcp(const NetworkDef *network)
{
    return network->has_dhcp;
}

bool libvirt_network_is_private(const NetworkDef *network)
{
    return network->is_private;
}

void libvirt_network_append_reserved(const NetworkDef *network, const Mac *mac, GArray *addresses)
{
    const GArray *reserved = g_hash_table_lookup(network->reserved, mac_text(mac).text);
    if (reserved)
        g_array_append_vals(addresses, reserved->data, reserved->len);
}

static const Range *range_holding(const GArray *ranges, const Address *address)
{
    for (unsigned i = 0; i < ranges->len; i++) {
        const Range *range = &g_array_index(ranges, Range, i);
        if (range->first.family == address->family &&
            address_compare(&range->first, address) <= 0 &&
            address_compare(address, &range->last) <= 0)
            return range;
    }
    return NULL;
}

static const Range *first_range_of(const GArray *ranges, Family family)
{
    for (unsigned i = 0; i < ranges->len; i++) {
        const Range *range = &g_array_index(ranges, Range, i);
        if (range->first.family == family)
            return range;
    }
    return NULL;
}

int64_t libvirt_network_lease_time(const NetworkDef *network, const Address *address)
{
    if (network->has_raw_dhcp_options)
        return 0;

    const Range *range = range_holding(network->hosts, address);
    if (!range)
        range = range_holding(network->ranges, address);
    if (!range) /* A reservation outside all ranges gets the time of the first. */
        range = first_range_of(network->ranges, address->family);

    if (range && range->lease_time != LEASE_TIME_UNSET)
        return range->lease_time;
    return address->family == FAMILY_IPV4 ? IPV4_LEASE_TIME : IPV6_LEASE_TIME;
}
