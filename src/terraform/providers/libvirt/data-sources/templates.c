/* The three template data sources. Each returns its arguments as a map, which configurations use in
 * a network's dynamic blocks. */
#include "terraform/providers/libvirt/data-sources/checksum-id.h"
#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/validators.h"
#include "util/address.h"

#define TEMPLATE_RESULTS \
    ID_ATTRIBUTE("A checksum of `rendered`."), \
    { \
        "rendered", &tf_string_map, TF_COMPUTED, .doc = "The arguments that are set." \
    }

static const TfAttribute host_attributes[] = {
    { "hostname", &tf_string, TF_REQUIRED, .doc = "The name." },
    { "ip", &tf_string, TF_REQUIRED, .validate = validate_address, .doc = "Its address." },
    TEMPLATE_RESULTS,
    { 0 },
};

static const TfAttribute srv_attributes[] = {
    { "service", &tf_string, TF_REQUIRED,
      .doc = "The service's name, without its leading underscore." },
    { "protocol", &tf_string, TF_REQUIRED, .doc = "`tcp` or `udp`." },
    { "domain", &tf_string, TF_OPTIONAL, .doc = "The domain that offers the service." },
    { "target", &tf_string, TF_OPTIONAL, .doc = "The host that runs it." },
    { "port", &tf_string, TF_OPTIONAL, .doc = "Its port." },
    { "priority", &tf_string, TF_OPTIONAL,
      .doc = "The record with the lowest priority is tried first." },
    { "weight", &tf_string, TF_OPTIONAL,
      .doc = "The record's share among those of the same priority." },
    TEMPLATE_RESULTS,
    { 0 },
};

static const TfAttribute option_attributes[] = {
    { "option_name", &tf_string, TF_REQUIRED, .doc = "The option's name, as in dnsmasq.conf." },
    { "option_value", &tf_string, TF_OPTIONAL, .doc = "What follows the `=`, if anything does." },
    TEMPLATE_RESULTS,
    { 0 },
};

/* The id is the checksum of the map as Go prints it, so that it equals the id from
 * dmacvicar/libvirt. */
static bool render(TfCall *call, GError **error)
{
    g_autoptr(GString) printed = g_string_new("map[");
    TfValue *rendered = tf_value_new_object();

    for (size_t i = 0; i < tf_count(call->config, NULL); i++) {
        const char *name = tf_key(call->config, NULL, i);
        const char *text = tf_get_nonempty(call->config, name);
        Address address;
        AddressText canonical;

        if (!text || g_str_equal(name, "id"))
            continue;
        if (g_str_equal(name, "ip") && address_parse(text, &address)) {
            canonical = address_text(&address);
            text = canonical.text;
        }
        g_string_append_printf(printed, "%s%s:%s", tf_count(rendered, NULL) ? " " : "", name, text);
        tf_set_string(rendered, name, text);
    }
    tf_set(call->state, "rendered", rendered);
    set_checksum_id(call, g_string_append_c(printed, ']')->str);
    return true;
}

const TfResource dns_host_template_source = {
    .name = "libvirt_network_dns_host_template",
    .doc = "The values of one of a network's `dns.hosts` blocks, as a map.",
    .attributes = host_attributes,
    .like_sdkv2 = true,
    .read = render,
};

const TfResource dns_srv_template_source = {
    .name = "libvirt_network_dns_srv_template",
    .doc = "The values of one of a network's `dns.srvs` blocks, as a map.",
    .attributes = srv_attributes,
    .like_sdkv2 = true,
    .read = render,
};

const TfResource dnsmasq_options_template_source = {
    .name = "libvirt_network_dnsmasq_options_template",
    .doc = "The values of one of a network's `dnsmasq_options.options` blocks, as a map.",
    .attributes = option_attributes,
    .like_sdkv2 = true,
    .read = render,
};
