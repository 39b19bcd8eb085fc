/* libvirt_network: its life cycle. */
#include "terraform/providers/libvirt/network/resource.h"

#include "terraform/providers/libvirt/claim.h"
#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/state.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/xml-path.h"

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

virNetwork *network_find(TfCall *call, const TfValue *state)
{
    g_autoptr(virConnect) connection = provider_host_connect(call);
    if (!connection)
        return NULL;

    virNetwork *network = virNetworkLookupByUUIDString(connection, tf_get_string(state, "id"));
    if (!network && !last_error_is(VIR_ERR_NO_NETWORK))
        report_libvirt(call, NULL, "find the network");
    return network;
}

/* It is in the state, and so needs no claim any more. */
static virNetwork *find_and_drop_claim(TfCall *call)
{
    g_autoptr(virConnect) connection = provider_host_connect(call);

    if (!connection || !claim_drop(call, connection, tf_get_string(call->state, "id")))
        return NULL;
    return network_find(call, call->state);
}

static bool read_details(TfCall *call, virNetwork *network)
{
    g_autoptr(xmlDoc) document = network_describe(call, network);
    int autostart = 0;

    if (!document)
        return false;
    if (is_being_imported(call)) {
        g_autoptr(TfValue) seen = network_read_all(xmlDocGetRootElement(document));
        merge_seen(call->state, seen, false);
    }
    network_refresh(call->state, xmlDocGetRootElement(document));
    if (virNetworkGetAutostart(network, &autostart) < 0)
        return report_libvirt(call, "autostart", "read the network");
    tf_set_bool(call->state, "autostart", autostart);
    return true;
}

static bool remove_network(TfCall *call, virNetwork *network)
{
    const bool persistent = virNetworkIsPersistent(network) != 0;

    if (!network_save_reservations(call, network))
        return false;
    if (virNetworkIsActive(network) == 1 && virNetworkDestroy(network) < 0)
        return report_libvirt(call, NULL, "stop the network");
    return !persistent || virNetworkUndefine(network) == 0 ||
           report_libvirt(call, NULL, "undefine the network");
}

/* NULL, without a failure, if the name is free, or has been freed of an outdated leftover. */
static virNetwork *adopt_network(TfCall *call, virConnect *connection, const xmlNode *definition)
{
    const char *name = xml_value(definition, "name");
    g_autoptr(virNetwork) network = name ? virNetworkLookupByName(connection, name) : NULL;
    char uuid[VIR_UUID_STRING_BUFLEN];
    if (!network || virNetworkGetUUIDString(network, uuid) < 0)
        return NULL;

    const Claim claim = claim_check(call, connection, uuid, definition);
    if (claim == CLAIM_MATCHES)
        return g_steal_pointer(&network);
    if (claim == CLAIM_OUTDATED)
        remove_network(call, network);
    else
        tf_error(call, "name", "The name is taken",
                 "A network named \"%s\" exists, and was left untouched. A domain can use it as it "
                 "is, by network_name. Otherwise choose another name, or import it:\n"
                 "  terraform import libvirt_network.NAME %s",
                 name, uuid);
    return NULL;
}

static virNetwork *define_network(TfCall *call, virConnect *connection)
{
    g_autoptr(xmlDoc) definition = network_definition(call->state);
    g_autoptr(xmlDoc) edited = stylesheet_apply(call, definition);
    xmlNode *root = xmlDocGetRootElement(edited);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = provider_host_lock_networks(call);
    g_autoptr(virNetwork) network = root ? adopt_network(call, connection, root) : NULL;
    if (network || tf_failed(call) || !claim_make(call, connection, root))
        return g_steal_pointer(&network);

    g_autofree char *text = xml_format(root);
    network = virNetworkDefineXML(connection, text);
    if (!network) {
        report_libvirt(call, NULL, "define the network");
        claim_drop(call, connection, xml_value(root, "uuid"));
    }
    return g_steal_pointer(&network);
}

bool network_start(TfCall *call, virNetwork *network, const char *path)
{
    const char *name = virNetworkGetName(network);

    /* Another resource may start it between these two calls. */
    if (virNetworkIsActive(network) == 1 || virNetworkCreate(network) == 0 ||
        (last_error_is(VIR_ERR_OPERATION_INVALID) &&
         strstr(virGetLastErrorMessage(), "already active")))
        return true;

    const bool in_use = strstr(virGetLastErrorMessage(), "already in use");
    return report_libvirt(call, in_use ? path : NULL, "start the network \"%s\"", name);
}

static bool set_autostart(TfCall *call, virNetwork *network)
{
    return virNetworkSetAutostart(network, tf_get_bool(call->state, "autostart")) == 0 ||
           report_libvirt(call, "autostart", "set the network's autostart");
}

static bool create_network(TfCall *call, GError **error)
{
    g_autoptr(virConnect) connection = provider_host_connect(call);
    g_autoptr(virNetwork) network = connection ? define_network(call, connection) : NULL;
    char uuid[VIR_UUID_STRING_BUFLEN];
    if (!network)
        return false;

    virNetworkGetUUIDString(network, uuid);
    tf_set_string(call->state, "id", uuid);
    tf_keep_state(call);

    if (!network_start(call, network, "addresses")) {
        if (remove_network(call, network)) {
            tf_gone(call);
            claim_drop(call, connection, uuid);
        }
        return false;
    }
    return network_restore_reservations(call, network) && network_reconnect(call, network) &&
           set_autostart(call, network) && read_details(call, network);
}

static bool read_network(TfCall *call, GError **error)
{
    g_autoptr(virNetwork) network = find_and_drop_claim(call);

    if (!network) {
        if (!tf_failed(call))
            tf_gone(call);
        return !tf_failed(call);
    }
    tf_set_bool(call->state, "active",
                virNetworkIsActive(network) != 0 && !network_needs_reconnecting(call, network));
    return !tf_failed(call) && read_details(call, network);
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
    if (network_mode_is(call->state, "bridge") || network_is_off(call->state, "dns.0.enabled"))
        return true;

    g_autoptr(xmlDoc) before = network_dns_hosts(call->prior);
    g_autoptr(xmlDoc) after = network_dns_hosts(call->state);
    return edit_differing_hosts(call, network, VIR_NETWORK_UPDATE_COMMAND_DELETE, before, after) &&
           edit_differing_hosts(call, network, VIR_NETWORK_UPDATE_COMMAND_ADD_LAST, after, before);
}

/* After a failure the old state stays, and the next refresh reads how far this got. */
static bool update_network(TfCall *call, GError **error)
{
    g_autoptr(virNetwork) network = network_find(call, call->state);

    if (!network)
        return !tf_failed(call) &&
               tf_error(call, NULL, "The network is gone", "Apply again to create it anew.");
    return network_start(call, network, "addresses") && network_reconnect(call, network) &&
           set_autostart(call, network) && update_hosts(call, network);
}

static bool delete_network(TfCall *call, GError **error)
{
    g_autoptr(virNetwork) network = find_and_drop_claim(call);

    return network ? remove_network(call, network) : !tf_failed(call);
}

const TfResource network_resource = {
    .name = "libvirt_network",
    .doc = "A virtual network: a bridge on the host, usually with DHCP, DNS and NAT.",
    .attributes = network_attributes,
    .like_sdkv2 = true,
    .validate = network_validate,
    .plan = network_plan,
    .create = create_network,
    .read = read_network,
    .update = update_network,
    .delete = delete_network,
    .roll_back = delete_network,
    .import = import_by_uuid,
    .import_doc = "The network's UUID, as `virsh net-uuid` prints it.",
};
