/* The attributes of libvirt_network, and the checks that need no host. */
#include "terraform/providers/libvirt/network/schema.h"

#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/validators.h"
#include "util/reason.h"

enum {
    MIN_HOST_BITS = 3
};

bool network_parse_cidr(const char *text, Address *address)
{
    return text && address_parse(text, address) && address->prefix != PREFIX_UNKNOWN;
}

bool network_mode_is(const TfValue *network, const char *mode)
{
    const char *own = tf_get_nonempty(network, "mode");

    return g_ascii_strcasecmp(own ? own : "nat", mode) == 0;
}

bool network_is_off(const TfValue *network, const char *path)
{
    return tf_value_kind(tf_get(network, path)) == TF_BOOL && !tf_get_bool(network, path);
}

static bool validate_cidr(const TfValue *value, GError **error)
{
    const char *text = tf_get_string(value, NULL);
    Address address;

    if (network_parse_cidr(text, &address))
        return true;
    g_set_error(error, USAGE_ERROR, 0, "\"%s\" is not a network like 10.0.0.0/24.", text);
    return false;
}

static bool validate_subnet(const TfValue *value, GError **error)
{
    const char *text = tf_get_string(value, NULL);
    Address address;

    if (!network_parse_cidr(text, &address))
        return validate_cidr(value, error);
    if (address_bits(&address) - address.prefix >= MIN_HOST_BITS)
        return true;
    g_set_error(error, USAGE_ERROR, 0, "%s has no room for guests: the longest prefix is /%d.",
                text, address_bits(&address) - MIN_HOST_BITS);
    return false;
}

static bool validate_mode(const TfValue *value, GError **error)
{
    static const char *const modes[] = { "nat", "none", "route", "open", "bridge", NULL };
    g_autofree char *mode = g_ascii_strdown(tf_get_string(value, NULL), -1);

    if (g_strv_contains(modes, mode))
        return true;
    g_set_error(error, USAGE_ERROR, 0, "\"%s\" is none of nat, none, route, open and bridge.",
                mode);
    return false;
}

static bool equivalent_cidr(const TfValue *stored, const TfValue *other)
{
    Address first;
    Address second;

    return network_parse_cidr(tf_get_string(stored, NULL), &first) &&
           network_parse_cidr(tf_get_string(other, NULL), &second) &&
           first.prefix == second.prefix && network_contains(&first, &second);
}

static bool equivalent_cidrs(const TfValue *stored, const TfValue *other)
{
    for (size_t i = 0; i < tf_count(stored, NULL); i++) {
        if (!equivalent_cidr(tf_item(stored, NULL, i), tf_item(other, NULL, i)))
            return false;
    }
    return tf_count(stored, NULL) == tf_count(other, NULL);
}

static guint64 number_in(const TfValue *value)
{
    const char *text = tf_get_string(value, NULL);

    return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

/* libvirt leaves a 0 out of the XML, so "0" and a missing value are the same. */
static bool equivalent_number(const TfValue *stored, const TfValue *other)
{
    return number_in(stored) == number_in(other);
}

static const TfAttribute forwarder_attributes[] = {
    { "address", &tf_string, TF_OPTIONAL, .validate = validate_address,
      .equivalent = equivalent_address, .doc = "The DNS server to ask." },
    { "domain", &tf_string, TF_OPTIONAL,
      .doc = "If this is set, only names in this domain are sent to that server." },
    { 0 },
};

static const TfAttribute srv_attributes[] = {
    { "service", &tf_string, TF_OPTIONAL,
      .doc = "The service's name, without its leading underscore." },
    { "protocol", &tf_string, TF_OPTIONAL, .doc = "`tcp` or `udp`." },
    { "domain", &tf_string, TF_OPTIONAL, .doc = "The domain that offers the service." },
    { "target", &tf_string, TF_OPTIONAL, .doc = "The host that runs it." },
    { "port", &tf_string, TF_OPTIONAL, .validate = validate_port_text,
      .equivalent = equivalent_number, .doc = "Its port." },
    { "priority", &tf_string, TF_OPTIONAL, .validate = validate_port_text,
      .equivalent = equivalent_number,
      .doc = "The record with the lowest priority is tried first." },
    { "weight", &tf_string, TF_OPTIONAL, .validate = validate_port_text,
      .equivalent = equivalent_number,
      .doc = "The record's share among those of the same priority." },
    { 0 },
};

static const TfAttribute host_attributes[] = {
    { "hostname", &tf_string, TF_OPTIONAL, .doc = "The name." },
    { "ip", &tf_string, TF_OPTIONAL, .validate = validate_address, .doc = "Its address." },
    { 0 },
};

static const TfAttribute dns_attributes[] = {
    { "enabled", &tf_bool, TF_OPTIONAL, .default_text = "true",
      .doc = "Whether the host answers DNS queries. Unlike in dmacvicar/libvirt, `false` does turn "
             "DNS off. A change replaces the network. If you leave this out, an existing network "
             "stays as it is." },
    { "local_only", &tf_bool, TF_OPTIONAL,
      .doc = "Names in `domain` are never forwarded. A change replaces the network." },
    { "forwarders", TF_BLOCK_LIST(forwarder_attributes), TF_OPTIONAL | TF_REPLACES,
      .doc = "Servers to use in place of the host's own." },
    { "srvs", TF_BLOCK_LIST(srv_attributes), TF_OPTIONAL | TF_REPLACES, .doc = "SRV records." },
    { "hosts", TF_BLOCK_SET(host_attributes), TF_OPTIONAL,
      .doc = "A and AAAA records. They change while the network runs." },
    { 0 },
};

static const TfAttribute dhcp_attributes[] = {
    { "enabled", &tf_bool, TF_OPTIONAL | TF_COMPUTED,
      .doc = "Whether guests without a reserved address get one. A change replaces the network." },
    { 0 },
};

static const TfAttribute route_attributes[] = {
    { "cidr", &tf_string, TF_REQUIRED, .validate = validate_cidr, .equivalent = equivalent_cidr,
      .doc = "The destination." },
    { "gateway", &tf_string, TF_REQUIRED, .validate = validate_address,
      .equivalent = equivalent_address,
      .doc = "The address of the guest that routes to the destination." },
    { 0 },
};

static const TfAttribute option_attributes[] = {
    { "option_name", &tf_string, TF_OPTIONAL, .doc = "The option's name, as in dnsmasq.conf." },
    { "option_value", &tf_string, TF_OPTIONAL, .doc = "What follows the `=`, if anything does." },
    { 0 },
};

static const TfAttribute dnsmasq_attributes[] = {
    { "options", TF_BLOCK_LIST(option_attributes), TF_OPTIONAL | TF_REPLACES,
      .doc = "One line of dnsmasq's configuration each." },
    { 0 },
};

const TfAttribute network_attributes[] = {
    ID_ATTRIBUTE("The network's UUID."),
    { "name", &tf_string, TF_REQUIRED | TF_REPLACES,
      .doc = "The network's name, which must be unique on the host." },
    { "mode", &tf_string, TF_OPTIONAL | TF_REPLACES, .default_text = "nat",
      .validate = validate_mode, .equivalent = tf_equivalent_any_case,
      .doc = "`nat`, `route`, `open`, `none` (isolated), or `bridge` for one that the host has." },
    { "bridge", &tf_string, TF_OPTIONAL | TF_COMPUTED | TF_REPLACES,
      .doc = "The bridge's name. Mode `bridge` needs it." },
    { "addresses", &tf_string_list, TF_OPTIONAL | TF_REPLACES, .validate = validate_subnet,
      .equivalent = equivalent_cidrs,
      .doc = "The network's subnets, such as `10.0.0.0/24`. The host takes the first address of "
             "each, and DHCP gives out the others, up to 65,536 of them." },
    { "domain", &tf_string, TF_OPTIONAL | TF_REPLACES, .doc = "The guests' DNS domain." },
    { "mtu", &tf_int, TF_OPTIONAL | TF_REPLACES, .max = G_MAXUINT16, .doc = "The bridge's MTU." },
    { "autostart", &tf_bool, TF_OPTIONAL | TF_COMPUTED, .doc = "Whether it starts with the host." },
    { "dns", TF_BLOCK_LIST(dns_attributes), TF_OPTIONAL | TF_COMPUTED, .max_items = 1,
      .doc = "The DNS server, which runs by default." },
    { "dhcp", TF_BLOCK_LIST(dhcp_attributes), TF_OPTIONAL | TF_COMPUTED, .max_items = 1,
      .doc = "The DHCP server, which runs by default." },
    { "routes", TF_BLOCK_LIST(route_attributes), TF_OPTIONAL | TF_REPLACES,
      .doc = "The host's routes to networks behind guests." },
    { "dnsmasq_options", TF_BLOCK_LIST(dnsmasq_attributes), TF_OPTIONAL, .max_items = 1,
      .doc = "Further settings for dnsmasq." },
    STYLESHEET_BLOCK,
    ACTIVE_ATTRIBUTE("Whether the network runs and has its running VMs plugged in. If not, the "
                     "next apply starts it and plugs them in."),
    { 0 },
};

static bool lacks(const TfValue *value, const char *path)
{
    return tf_is_known(value, path) && tf_is_empty(value, path);
}

static void check_hosts(TfCall *call)
{
    for (size_t i = 0; i < tf_count(call->config, "dns.0.hosts"); i++) {
        const TfValue *host = tf_item(call->config, "dns.0.hosts", i);

        if (lacks(host, "ip") || lacks(host, "hostname"))
            tf_error(call, "dns.0.hosts", "Incomplete DNS host",
                     "Each needs an ip and a hostname.");
    }
}

bool network_validate(TfCall *call, GError **error)
{
    const TfValue *config = call->config;

    check_hosts(call);
    if (network_mode_is(config, "bridge")) {
        if (lacks(config, "bridge"))
            tf_error(call, "mode", "No bridge", "Name the host's bridge with bridge = \"...\".");
        if (tf_count(config, "addresses") > 0)
            tf_warning(call, "addresses", "Addresses have no effect",
                       "On the host's own bridge, libvirt serves neither DHCP nor DNS.");
    }
    return !tf_failed(call);
}
