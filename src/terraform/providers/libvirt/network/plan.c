/* Plans a libvirt_network. `on_host` holds the attributes as the network on the host has them. */
#include "terraform/providers/libvirt/network/plan.h"

#include "terraform/plugin/compare.h"
#include "terraform/providers/libvirt/network/lookup.h"
#include "terraform/providers/libvirt/network/read.h"
#include "terraform/providers/libvirt/network/schema.h"
#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/state-merge.h"
#include "terraform/providers/libvirt/stylesheet.h"

/* The settings that libvirt cannot change while a network runs. The on/off settings are of that
 * kind too, but plan_switches() handles them. */
static const char *const fixed_settings[] = {
    "mode",   "bridge",          "addresses",        "domain",     "mtu",
    "routes", "dnsmasq_options", "dns.0.forwarders", "dns.0.srvs",
};

static bool same_at(const TfValue *first, const TfValue *second, const char *path)
{
    const bool in_dns = g_str_has_prefix(path, "dns.0.");
    const TfAttribute *rows = in_dns
                                  ? tf_attribute_find(network_attributes, "dns")->type->attributes
                                  : network_attributes;
    const TfAttribute *row = tf_attribute_find(rows, in_dns ? path + strlen("dns.0.") : path);

    return tf_same_attribute(row, tf_get(first, path), tf_get(second, path), true);
}

/* Plans no change where the host has the configured value already. A state from dmacvicar/libvirt
 * can lack such values: its release 0.7 drops SRV records, for example. */
static void plan_fixed_settings(TfCall *call, const TfValue *on_host)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_settings); i++) {
        const char *path = fixed_settings[i];

        if (!same_at(call->prior, call->state, path) && same_at(on_host, call->state, path))
            copy_at(call->state, call->prior, path);
    }
}

static bool is_switched(TfCall *call, const char *path)
{
    return tf_is_unknown(call->config, path) ||
           network_is_off(call->prior, path) != network_is_off(call->state, path);
}

static void plan_switch(TfCall *call, const TfValue *on_host, const char *path)
{
    if (is_switched(call, path) &&
        (tf_is_unknown(call->config, path) ||
         network_is_off(on_host, path) != network_is_off(call->state, path)))
        tf_require_replace(call, path);
}

static void plan_switches(TfCall *call, const TfValue *on_host)
{
    /* Before 0.8, dmacvicar/libvirt took a `dns` block without `enabled` to mean that DNS is off.
     * So such a block leaves an existing network as it is. */
    if (tf_count(call->prior, "dns") > 0 && tf_count(call->state, "dns") > 0 &&
        tf_is_null(call->config, "dns.0.enabled"))
        copy_at(call->state, call->prior, "dns.0.enabled");

    plan_switch(call, on_host, "dhcp.0.enabled");
    plan_switch(call, on_host, "dns.0.enabled");
    if (tf_get_nonempty(call->prior, "domain") && tf_changed(call, "dns.0.local_only") &&
        !same_at(on_host, call->state, "dns.0.local_only"))
        tf_require_replace(call, "dns.0.local_only");
}

static void warn_of_drift(TfCall *call, const TfValue *on_host)
{
    static const char *const paths[] = { "mode", "addresses", "domain", "routes" };

    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (!same_at(on_host, call->state, paths[i]) && !same_at(on_host, call->config, paths[i]))
            tf_warning(call, paths[i], "The network differs from the configuration",
                       "On the host, it has other `%s`. That is left as it is. To restore it, "
                       "apply with -replace.",
                       paths[i]);
    }
}

bool network_plan(TfCall *call, GError **error)
{
    plan_active(call);
    if (!call->prior)
        return true;

    g_autoptr(virNetwork) network = network_find(call, call->prior);
    g_autoptr(xmlDoc) document = network ? network_describe(call, network) : NULL;
    if (tf_failed(call))
        return false;

    g_autoptr(TfValue) on_host =
        document ? network_read_all(xmlDocGetRootElement(document)) : tf_value_copy(call->prior);
    const bool is_bridge = network_mode_is(call->prior, "bridge");
    plan_fixed_settings(call, on_host);
    if (!is_bridge)
        plan_switches(call, on_host);
    if (!is_bridge && !has_stylesheet(call->state) && !tf_will_replace(call))
        warn_of_drift(call, on_host);
    return true;
}
