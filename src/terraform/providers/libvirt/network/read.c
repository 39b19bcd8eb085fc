/* From a network's XML to the state of a libvirt_network. */
#include "terraform/providers/libvirt/network/read.h"

#include "terraform/providers/libvirt/network/definition.h"
#include "terraform/providers/libvirt/network/schema.h"
#include "terraform/providers/libvirt/state-merge.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/xml-path.h"
#include "util/address.h"

static int prefix_of_netmask(const char *netmask)
{
    Address mask;
    int prefix = 0;

    if (!netmask || !address_parse(netmask, &mask))
        return PREFIX_UNKNOWN;
    for (size_t i = 0; i < sizeof mask.bytes; i++)
        prefix += __builtin_popcount(mask.bytes[i]);
    return prefix;
}

/* Returns the prefix that libvirt assumes where there is neither a prefix nor a netmask.
 * dmacvicar/libvirt writes a default route in that way, since it leaves out a prefix of 0. */
static int implied_prefix(const Address *address)
{
    static const uint8_t zeros[sizeof address->bytes];

    if (memcmp(address->bytes, zeros, address_bits(address) / 8) == 0)
        return 0;
    if (address->family == FAMILY_IPV6)
        return 64;
    if (address->bytes[0] < 128)
        return 8;
    return address->bytes[0] < 192 ? 16 : 24;
}

/* Reads the address and the prefix of an <ip> or a <route>. */
static bool read_address(const xmlNode *node, Address *address)
{
    const char *text = xml_attribute(node, "address");
    const int by_netmask = prefix_of_netmask(xml_attribute(node, "netmask"));

    if (!text || !address_parse(text, address))
        return false;

    const int64_t prefix = xml_attribute_int(node, "prefix", by_netmask);
    address_set_prefix(address, prefix == PREFIX_UNKNOWN ? implied_prefix(address) : prefix);
    return address->prefix != PREFIX_UNKNOWN;
}

Subnet network_find_subnet(const xmlNode *network, const char *text)
{
    Address address;
    Address range;
    int index = 0;

    XML_FOR_EACH (ip, network, "ip") {
        if (address_parse(text, &address) && read_address(ip, &range) &&
            network_contains(&range, &address))
            return (Subnet){ ip, index };
        index++;
    }
    return (Subnet){ 0 };
}

static TfValue *read_cidr(const xmlNode *node)
{
    Address address;
    if (!read_address(node, &address))
        return tf_value_new_string("");

    const Address base = network_base(address);
    g_autofree char *text = g_strdup_printf("%s/%d", address_text(&base).text, base.prefix);
    return tf_value_new_string(text);
}

static void read_subnets(TfValue *seen, const xmlNode *network)
{
    bool has_range = false;

    tf_set(seen, "addresses", tf_value_new_list());
    XML_FOR_EACH (ip, network, "ip") {
        tf_append(seen, "addresses", read_cidr(ip));
        has_range = has_range || xml_find(ip, "dhcp/range");
    }
    if (xml_child(network, "ip"))
        tf_set_bool(seen, "dhcp.0.enabled", has_range);
}

static void read_routes(TfValue *seen, const xmlNode *network)
{
    tf_set(seen, "routes", tf_value_new_list());
    XML_FOR_EACH (route, network, "route") {
        TfValue *block = tf_append(seen, "routes", tf_value_new_object());

        tf_set(block, "cidr", read_cidr(route));
        tf_set_string(block, "gateway", xml_attribute(route, "gateway"));
    }
}

/* Maps each address in the stored `hosts`, as libvirt spells it, to the user's spelling. The plugin
 * library keeps spellings by position, which the members of a set do not have. */
static GHashTable *spellings_of(const TfValue *stored_dns)
{
    GHashTable *spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (size_t i = 0; i < tf_count(stored_dns, "hosts"); i++) {
        const char *written = tf_get_string(tf_item(stored_dns, "hosts", i), "ip");
        Address address;

        if (written && address_parse(written, &address))
            g_hash_table_insert(spellings, g_strdup(address_text(&address).text), (char *)written);
    }
    return spellings;
}

static void read_hosts(TfValue *block, const xmlNode *dns, const TfValue *stored_dns)
{
    g_autoptr(GHashTable) spellings = spellings_of(stored_dns);

    tf_set(block, "hosts", tf_value_new_list());
    XML_FOR_EACH (host, dns, "host") {
        const char *ip = xml_attribute(host, "ip");
        const char *written = ip ? g_hash_table_lookup(spellings, ip) : NULL;

        XML_FOR_EACH (name, host, "hostname") {
            TfValue *item = tf_append(block, "hosts", tf_value_new_object());
            tf_set_string(item, "ip", written ? written : ip);
            tf_set_string(item, "hostname", xml_text(name));
        }
    }
}

static void read_records(TfValue *block, const xmlNode *dns)
{
    static const char *const srv_names[] = { "service", "protocol", "domain", "target",
                                             "port",    "priority", "weight" };

    tf_set(block, "forwarders", tf_value_new_list());
    XML_FOR_EACH (forwarder, dns, "forwarder") {
        TfValue *item = tf_append(block, "forwarders", tf_value_new_object());
        tf_set_string(item, "address", xml_attribute(forwarder, "addr"));
        tf_set_string(item, "domain", xml_attribute(forwarder, "domain"));
    }

    tf_set(block, "srvs", tf_value_new_list());
    XML_FOR_EACH (srv, dns, "srv") {
        TfValue *item = tf_append(block, "srvs", tf_value_new_object());
        for (size_t i = 0; i < G_N_ELEMENTS(srv_names); i++)
            tf_set_string(item, srv_names[i], xml_attribute(srv, srv_names[i]));
    }
}

static void read_dns(TfValue *seen, const xmlNode *network)
{
    const xmlNode *dns = xml_child(network, "dns");
    TfValue *block = tf_append(seen, "dns", tf_value_new_object());

    tf_set_bool(block, "enabled", !xml_attribute_is(dns, "enable", "no"));
    tf_set_bool(block, "local_only", xml_value_is(network, "domain/@localOnly", "yes"));
    read_hosts(block, dns, NULL);
    read_records(block, dns);
}

static void read_dnsmasq_options(TfValue *seen, const xmlNode *network)
{
    XML_FOR_EACH (option, xml_child(network, "options"), "option") {
        const char *line = xml_attribute(option, "value");
        g_auto(GStrv) parts = g_strsplit(line ? line : "", "=", 2);
        TfValue *item = tf_append(seen, "dnsmasq_options.0.options", tf_value_new_object());

        tf_set_string(item, "option_name", parts[0]);
        tf_set_string(item, "option_value", parts[0] ? parts[1] : NULL);
    }
}

TfValue *network_read_all(const xmlNode *network)
{
    TfValue *seen = tf_value_new_object();
    const char *mode = xml_child(network, "forward") ? xml_value(network, "forward/@mode") : "none";

    tf_set_string(seen, "name", xml_value(network, "name"));
    tf_set_string(seen, "bridge", xml_value(network, "bridge/@name"));
    tf_set_string(seen, "mode", mode ? mode : "nat");
    tf_set_string(seen, "domain", xml_value(network, "domain/@name"));
    if (xml_child(network, "mtu"))
        tf_set_int(seen, "mtu", xml_number(network, "mtu/@size"));
    read_routes(seen, network);
    read_dnsmasq_options(seen, network);
    if (!network_mode_is(seen, "bridge")) {
        read_subnets(seen, network);
        read_dns(seen, network);
    }
    return seen;
}

void network_refresh(TfValue *state, const xmlNode *network)
{
    g_autoptr(TfValue) seen = network_read_all(network);
    g_autoptr(TfValue) stored_dns = tf_value_copy(tf_get(state, "dns.0"));

    if (!tf_get_nonempty(state, "bridge"))
        copy_at(state, seen, "bridge");
    if (has_stylesheet(state) || network_mode_is(seen, "bridge"))
        return;
    if (tf_count(seen, "dhcp") > 0 && tf_value_kind(tf_get(state, "dhcp.0.enabled")) != TF_BOOL)
        copy_at(state, seen, "dhcp");
    /* While DNS is off, the XML has no place for the hosts. */
    if (tf_value_kind(stored_dns) == TF_OBJECT && !network_is_off(state, "dns.0.enabled") &&
        !network_is_off(seen, "dns.0.enabled"))
        read_hosts(tf_edit(state, "dns.0"), xml_child(network, "dns"), stored_dns);
}
