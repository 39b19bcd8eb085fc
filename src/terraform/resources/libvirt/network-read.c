/* From a network's XML to the state of a libvirt_network. */
#include "terraform/resources/libvirt/network.h"
#include "terraform/resources/libvirt/state.h"
#include "terraform/resources/libvirt/stylesheet.h"
#include "terraform/resources/libvirt/xml-path.h"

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

bool network_read_address(const xmlNode *node, Address *address)
{
    const char *text = xml_attribute(node, "address");
    const int by_netmask = prefix_of_netmask(xml_attribute(node, "netmask"));

    if (!text || !address_parse(text, address))
        return false;
    address_set_prefix(address, xml_attribute_int(node, "prefix", by_netmask));
    return address->prefix != PREFIX_UNKNOWN;
}

static TfValue *read_cidr(const xmlNode *node)
{
    Address address;
    if (!network_read_address(node, &address))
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

/* The members of a set have no position by which the kit could keep their spelling. */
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

/* Settings that the XML has no place for stay as stored: local_only without a domain, and records
 * while DNS is off. So does `enabled = false` with no <dns>, which is how the peer defines it. */
static void read_dns(TfValue *seen, const xmlNode *network, const TfValue *state, bool importing)
{
    const TfValue *stored = tf_get(state, "dns.0");
    const xmlNode *dns = xml_child(network, "dns");
    const bool is_stored = tf_count(state, "dns") > 0;
    if (!dns && !is_stored && !importing)
        return;

    TfValue *block = is_stored ? tf_value_copy(stored) : tf_value_new_object();
    tf_set(seen, "dns.0", block);
    if (dns || !is_stored)
        tf_set_bool(block, "enabled", !xml_attribute_is(dns, "enable", "no"));
    if (xml_child(network, "domain"))
        tf_set_bool(block, "local_only", xml_value_is(network, "domain/@localOnly", "yes"));
    if (tf_get_bool(block, "enabled")) {
        read_hosts(block, dns, stored);
        read_records(block, dns);
    }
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

void network_read(TfValue *state, const xmlNode *network, bool importing)
{
    g_autoptr(TfValue) seen = tf_value_new_object();
    const char *mode = xml_child(network, "forward") ? xml_value(network, "forward/@mode") : "none";

    tf_set_string(seen, "name", xml_value(network, "name"));
    tf_set_string(seen, "bridge", xml_value(network, "bridge/@name"));
    if (has_stylesheet(state)) {
        merge_seen(state, seen, true);
        return;
    }

    tf_set_string(seen, "mode", mode ? mode : "nat");
    tf_set_string(seen, "domain", xml_value(network, "domain/@name"));
    read_routes(seen, network);
    if (!network_mode_is(seen, "bridge")) {
        read_subnets(seen, network);
        read_dns(seen, network, state, importing);
    }
    /* The peer records changes to these without making them. That must not cost a network. */
    if (importing) {
        if (xml_child(network, "mtu"))
            tf_set_int(seen, "mtu", xml_number(network, "mtu/@size"));
        read_dnsmasq_options(seen, network);
    }
    merge_seen(state, seen, false);
}
