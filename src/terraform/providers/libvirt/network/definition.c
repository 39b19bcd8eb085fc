/* The XML that defines a libvirt_network. */
#include "terraform/providers/libvirt/network/definition.h"

#include "terraform/providers/libvirt/network/schema.h"
#include "terraform/providers/libvirt/xml-path.h"

enum {
    /* libvirt refuses a DHCP range of more than 65,536 addresses. */
    MAX_RANGE_BITS = 16
};

static Address with_low_bits(Address address, int count, bool value)
{
    for (int bit = address_bits(&address) - count; bit < address_bits(&address); bit++) {
        const uint8_t mask = 0x80 >> (bit % 8);

        if (value)
            address.bytes[bit / 8] |= mask;
        else
            address.bytes[bit / 8] &= ~mask;
    }
    return address;
}

Address network_base(Address address)
{
    return with_low_bits(address, address_bits(&address) - address.prefix, false);
}

static void put_address(xmlNode *node, const char *path, Address address, int offset)
{
    address.bytes[address_bits(&address) / 8 - 1] += offset;
    xml_put(node, path, address_text(&address).text);
}

static void add_subnet(xmlNode *root, const Address *subnet, bool dhcp)
{
    const Address base = network_base(*subnet);
    const int range_bits = MIN(address_bits(&base) - base.prefix, MAX_RANGE_BITS);
    xmlNode *ip = xml_add(root, "ip");

    put_address(ip, "@address", base, 1);
    xml_put(ip, "@family", base.family == FAMILY_IPV4 ? "ipv4" : "ipv6");
    xml_put_number(ip, "@prefix", base.prefix);
    if (dhcp) {
        put_address(ip, "dhcp/range/@start", base, 2);
        put_address(ip, "dhcp/range/@end", with_low_bits(base, range_bits, true), -1);
    }
}

static void add_subnets(xmlNode *root, const TfValue *network)
{
    const TfValue *enabled = tf_get(network, "dhcp.0.enabled");
    const bool dhcp = tf_value_kind(enabled) != TF_BOOL || tf_get_bool(enabled, NULL);
    g_auto(GStrv) subnets = tf_get_strv(network, "addresses");
    Address subnet;

    for (char **text = subnets; *text; text++) {
        if (network_parse_cidr(*text, &subnet))
            add_subnet(root, &subnet, dhcp);
    }
}

static void add_hosts(xmlNode *dns, const TfValue *network)
{
    g_autoptr(GHashTable) entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (size_t i = 0; i < tf_count(network, "dns.0.hosts"); i++) {
        const TfValue *host = tf_item(network, "dns.0.hosts", i);
        const char *written = tf_get_string(host, "ip");
        Address address;

        if (!written || !address_parse(written, &address))
            continue;
        const AddressText ip = address_text(&address);
        xmlNode *entry = g_hash_table_lookup(entries, ip.text);
        if (!entry) {
            entry = xml_add(dns, "host");
            xml_put(entry, "@ip", ip.text);
            g_hash_table_insert(entries, g_strdup(ip.text), entry);
        }
        xml_put(xml_add(entry, "hostname"), "", tf_get_string(host, "hostname"));
    }
}

xmlDoc *network_dns_hosts(const TfValue *network)
{
    xmlDoc *document = xml_new("dns");

    add_hosts(xmlDocGetRootElement(document), network);
    return document;
}

static void add_dns(xmlNode *root, const TfValue *network)
{
    const TfValue *block = tf_get(network, "dns.0");
    xmlNode *dns = xml_add(root, "dns");

    xml_put(dns, "@enable", tf_get_bool(block, "enabled") ? "yes" : "no");
    if (!tf_get_bool(block, "enabled"))
        return;

    for (size_t i = 0; i < tf_count(block, "forwarders"); i++) {
        const TfValue *forwarder = tf_item(block, "forwarders", i);
        xmlNode *node = xml_add(dns, "forwarder");

        xml_put(node, "@domain", tf_get_nonempty(forwarder, "domain"));
        xml_put(node, "@addr", tf_get_nonempty(forwarder, "address"));
    }
    add_hosts(dns, network);
    for (size_t i = 0; i < tf_count(block, "srvs"); i++) {
        const TfValue *srv = tf_item(block, "srvs", i);
        xmlNode *node = xml_add(dns, "srv");

        /* The XML attributes have the same names as the block's. A 0 is left out, since libvirt
         * refuses it as a port. */
        for (size_t j = 0; j < tf_count(srv, NULL); j++) {
            const char *name = tf_key(srv, NULL, j);
            const char *text = tf_get_nonempty(srv, name);
            if (text && !g_str_equal(text, "0"))
                xmlSetProp(node, BAD_CAST name, BAD_CAST text);
        }
    }
}

static void add_routes(xmlNode *root, const TfValue *network)
{
    for (size_t i = 0; i < tf_count(network, "routes"); i++) {
        const TfValue *route = tf_item(network, "routes", i);
        Address destination;

        if (!network_parse_cidr(tf_get_string(route, "cidr"), &destination))
            continue;
        xmlNode *node = xml_add(root, "route");
        xml_put(node, "@family", destination.family == FAMILY_IPV6 ? "ipv6" : NULL);
        put_address(node, "@address", network_base(destination), 0);
        xml_put_number(node, "@prefix", destination.prefix);
        xml_put(node, "@gateway", tf_get_string(route, "gateway"));
    }
}

/* Users' stylesheets add to the <options> element, so it is written even when it is empty. */
static void add_dnsmasq_options(xmlNode *root, const TfValue *network)
{
    xmlNode *options = xml_add(root, "options");

    xml_put(options, "@xmlns", "http://libvirt.org/schemas/network/dnsmasq/1.0");
    for (size_t i = 0; i < tf_count(network, "dnsmasq_options.0.options"); i++) {
        const TfValue *option = tf_item(network, "dnsmasq_options.0.options", i);
        g_autofree char *line = g_strjoin("=", tf_get_nonempty(option, "option_name"),
                                          tf_get_nonempty(option, "option_value"), NULL);

        xml_put(xml_add(options, "option"), "@value", line);
    }
}

xmlDoc *network_definition(const TfValue *network)
{
    xmlDoc *definition = xml_new("network");
    xmlNode *root = xmlDocGetRootElement(definition);
    const char *written_mode = tf_get_nonempty(network, "mode");
    g_autofree char *mode = g_ascii_strdown(written_mode ? written_mode : "nat", -1);

    xml_put(root, "name", tf_get_string(network, "name"));
    if (!g_str_equal(mode, "none"))
        xml_put(root, "forward/@mode", mode);
    xml_put(xml_add(root, "bridge"), "@name", tf_get_nonempty(network, "bridge"));
    if (tf_get_int(network, "mtu"))
        xml_put_number(root, "mtu/@size", tf_get_int(network, "mtu"));
    xml_put(root, "domain/@name", tf_get_nonempty(network, "domain"));
    if (xml_child(root, "domain") && tf_get_bool(network, "dns.0.local_only"))
        xml_put(root, "domain/@localOnly", "yes");

    if (!g_str_equal(mode, "bridge")) {
        xml_put(root, "bridge/@stp", "on");
        if (tf_count(network, "dns") > 0)
            add_dns(root, network);
        add_subnets(root, network);
    }
    add_routes(root, network);
    add_dnsmasq_options(root, network);
    return definition;
}
