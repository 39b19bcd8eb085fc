/* libvirt_network: its life cycle. */
#include "terraform/resources/libvirt/network.h"

#include "terraform/resources/libvirt/resources.h"
#include "terraform/resources/libvirt/state.h"
#include "terraform/resources/libvirt/stylesheet.h"
#include "terraform/resources/libvirt/xml-path.h"

bool network_edit(virNetwork *network, virNetworkUpdateCommand command,
                  virNetworkUpdateSection section, int parent, const xmlNode *entry)
{
    g_autofree char *text = xml_format(entry);
    const unsigned stored =
        virNetworkIsPersistent(network) == 1 ? VIR_NETWORK_UPDATE_AFFECT_CONFIG : 0;
    const unsigned live = virNetworkIsActive(network) == 1 ? VIR_NETWORK_UPDATE_AFFECT_LIVE : 0;

    if (virNetworkUpdate(network, command, section, parent, text, stored | live) == 0)
        return true;
    /* By default virsh changes the live definition alone, so the stored one may need nothing. */
    return stored && live && last_error_is(VIR_ERR_OPERATION_INVALID) &&
           virNetworkUpdate(network, command, section, parent, text, live) == 0;
}

xmlDoc *network_describe(TfCall *call, virNetwork *network)
{
    return take_description(call, virNetworkGetXMLDesc(network, 0), "network");
}

/* NULL, without a failure, if it is gone. */
static virNetwork *find_network(TfCall *call)
{
    g_autoptr(virConnect) connection = host_connect(call);
    if (!connection)
        return NULL;

    virNetwork *network =
        virNetworkLookupByUUIDString(connection, tf_get_string(call->state, "id"));
    if (!network && !last_error_is(VIR_ERR_NO_NETWORK))
        report_libvirt(call, NULL, "find the network");
    return network;
}

/* A switch of a block that is absent, or does not set it, is on. */
static bool is_off(const TfValue *network, const char *path)
{
    return tf_value_kind(tf_get(network, path)) == TF_BOOL && !tf_get_bool(network, path);
}

static bool is_switched(TfCall *call, const char *path)
{
    return tf_is_unknown(call->config, path) ||
           is_off(call->prior, path) != is_off(call->state, path);
}

/* The peer stores DNS as off for networks on which it runs. */
static bool dns_runs_already(TfCall *call)
{
    if (!tf_get_bool(call->state, "dns.0.enabled"))
        return false;

    g_autoptr(virNetwork) network = find_network(call);
    g_autoptr(xmlDoc) document = network ? network_describe(call, network) : NULL;
    return document && !xml_value_is(xmlDocGetRootElement(document), "dns/@enable", "no");
}

static bool plan_network(TfCall *call, GError **error)
{
    if (!call->prior || network_mode_is(call->prior, "bridge"))
        return true;

    if (is_switched(call, "dhcp.0.enabled"))
        tf_require_replace(call, "dhcp.0.enabled");
    if (is_switched(call, "dns.0.enabled") && !dns_runs_already(call))
        tf_require_replace(call, "dns.0.enabled");
    if (tf_get_nonempty(call->prior, "domain") && tf_changed(call, "dns.0.local_only"))
        tf_require_replace(call, "dns.0.local_only");
    return true;
}

static bool read_details(TfCall *call, virNetwork *network)
{
    g_autoptr(xmlDoc) document = network_describe(call, network);
    int autostart = 0;

    if (!document)
        return false;
    network_read(call->state, xmlDocGetRootElement(document), is_being_imported(call));
    if (virNetworkGetAutostart(network, &autostart) < 0)
        return report_libvirt(call, "autostart", "read the network");
    tf_set_bool(call->state, "autostart", autostart);
    return true;
}

static bool check_name(TfCall *call, virConnect *connection, const char *name)
{
    g_autoptr(virNetwork) network = name ? virNetworkLookupByName(connection, name) : NULL;
    char uuid[VIR_UUID_STRING_BUFLEN];

    if (!network || virNetworkGetUUIDString(network, uuid) < 0)
        return true;
    g_autofree char *removal = g_strdup_printf("net-destroy %s; net-undefine %s", uuid, uuid);
    return report_name_taken(call, "network", name, uuid, removal);
}

static virNetwork *define_network(TfCall *call, virConnect *connection)
{
    g_autoptr(xmlDoc) definition = network_definition(call->state);
    g_autoptr(xmlDoc) edited = stylesheet_apply(call, definition);
    const xmlNode *root = xmlDocGetRootElement(edited);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = host_lock_networks(call);
    if (!root || !check_name(call, connection, xml_value(root, "name")))
        return NULL;

    g_autofree char *text = xml_format(root);
    virNetwork *network = virNetworkDefineXML(connection, text);
    if (!network)
        report_libvirt(call, NULL, "define the network");
    return network;
}

static bool start_network(TfCall *call, virNetwork *network)
{
    if (virNetworkIsActive(network) == 1 || virNetworkCreate(network) == 0)
        return true;

    const bool in_use = strstr(virGetLastErrorMessage(), "already in use");
    return report_libvirt(call, in_use ? "addresses" : NULL, "start the network");
}

static bool set_autostart(TfCall *call, virNetwork *network)
{
    return virNetworkSetAutostart(network, tf_get_bool(call->state, "autostart")) == 0 ||
           report_libvirt(call, "autostart", "set the network's autostart");
}

static bool create_network(TfCall *call, GError **error)
{
    g_autoptr(virConnect) connection = host_connect(call);
    g_autoptr(virNetwork) network = connection ? define_network(call, connection) : NULL;
    char uuid[VIR_UUID_STRING_BUFLEN];
    if (!network)
        return false;

    virNetworkGetUUIDString(network, uuid);
    tf_set_string(call->state, "id", uuid);
    tf_keep_state(call);

    if (!start_network(call, network)) {
        if (virNetworkUndefine(network) == 0)
            tf_gone(call);
        return false;
    }
    return set_autostart(call, network) && read_details(call, network);
}

static bool read_network(TfCall *call, GError **error)
{
    g_autoptr(virNetwork) network = find_network(call);

    if (!network && !tf_failed(call))
        tf_gone(call);
    return network ? read_details(call, network) : !tf_failed(call);
}

/* Applies the command to each <host> of `hosts` that `others` does not have just like that. */
static bool edit_differing_hosts(TfCall *call, virNetwork *network, virNetworkUpdateCommand command,
                                 xmlDoc *hosts, xmlDoc *others)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    XML_FOR_EACH (host, xmlDocGetRootElement(others), "host") {
        g_hash_table_add(known, xml_format(host));
    }
    XML_FOR_EACH (host, xmlDocGetRootElement(hosts), "host") {
        g_autofree char *text = xml_format(host);
        if (g_hash_table_contains(known, text))
            continue;

        /* libvirt deletes by any one matching field, and other addresses may share a name. */
        g_autoptr(xmlDoc) key = xml_new("host");
        xml_put(xmlDocGetRootElement(key), "@ip", xml_attribute(host, "ip"));
        const bool deleting = command == VIR_NETWORK_UPDATE_COMMAND_DELETE;
        if (!network_edit(network, command, VIR_NETWORK_SECTION_DNS_HOST, -1,
                          deleting ? xmlDocGetRootElement(key) : host))
            return report_libvirt(call, "dns.0.hosts", "change the DNS names of %s",
                                  xml_attribute(host, "ip"));
    }
    return true;
}

static bool update_hosts(TfCall *call, virNetwork *network)
{
    if (network_mode_is(call->state, "bridge") || is_off(call->state, "dns.0.enabled"))
        return true;

    g_autoptr(xmlDoc) before = network_dns_hosts(call->prior);
    g_autoptr(xmlDoc) after = network_dns_hosts(call->state);
    return edit_differing_hosts(call, network, VIR_NETWORK_UPDATE_COMMAND_DELETE, before, after) &&
           edit_differing_hosts(call, network, VIR_NETWORK_UPDATE_COMMAND_ADD_LAST, after, before);
}

/* After a failure the old state stays, and the next refresh reads how far this got. */
static bool update_network(TfCall *call, GError **error)
{
    g_autoptr(virNetwork) network = find_network(call);

    if (!network)
        return !tf_failed(call) &&
               tf_error(call, NULL, "The network is gone", "Apply again to create it anew.");
    return start_network(call, network) && set_autostart(call, network) &&
           update_hosts(call, network);
}

static bool delete_network(TfCall *call, GError **error)
{
    g_autoptr(virNetwork) network = find_network(call);
    if (!network)
        return !tf_failed(call);

    const bool persistent = virNetworkIsPersistent(network) != 0;
    if (virNetworkIsActive(network) == 1 && virNetworkDestroy(network) < 0)
        return report_libvirt(call, NULL, "stop the network");
    return !persistent || virNetworkUndefine(network) == 0 ||
           report_libvirt(call, NULL, "undefine the network");
}

const TfResource network_resource = {
    .name = "libvirt_network",
    .doc = "A virtual network: a bridge on the host, usually with DHCP, DNS and NAT.",
    .attributes = network_attributes,
    .legacy = true,
    .validate = network_validate,
    .plan = plan_network,
    .create = create_network,
    .read = read_network,
    .update = update_network,
    .delete = delete_network,
    .roll_back = delete_network,
    .import = import_by_uuid,
    .import_doc = "The network's UUID, as `virsh net-uuid` prints it.",
};
