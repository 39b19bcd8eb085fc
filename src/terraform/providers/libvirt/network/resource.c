/* The handlers that create, read, update and delete a libvirt_network. */
#include "terraform/providers/libvirt/creation-record.h"
#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/network/carry-reservations.h"
#include "terraform/providers/libvirt/network/control.h"
#include "terraform/providers/libvirt/network/definition.h"
#include "terraform/providers/libvirt/network/lookup.h"
#include "terraform/providers/libvirt/network/plan.h"
#include "terraform/providers/libvirt/network/read.h"
#include "terraform/providers/libvirt/network/reconnect.h"
#include "terraform/providers/libvirt/network/schema.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/resource-import.h"
#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/state-merge.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/xml-path.h"

/* Finds the network. Since the state has it, this also removes its creation record. */
static virNetwork *find_and_remove_record(TfCall *call)
{
    g_autoptr(virConnect) connection = provider_host_connect(call);

    if (!connection || !creation_record_remove(call, connection, tf_get_string(call->state, "id")))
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
        state_merge(call->state, seen, false);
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

/* Returns the network that a killed apply created from this definition. Returns NULL without a
 * failure if the name is free, or if a killed apply's network of another definition has been
 * removed. */
static virNetwork *adopt_network(TfCall *call, virConnect *connection, const xmlNode *definition)
{
    const char *name = xml_value(definition, "name");
    g_autoptr(virNetwork) network = name ? virNetworkLookupByName(connection, name) : NULL;
    char uuid[VIR_UUID_STRING_BUFLEN];
    if (!network || virNetworkGetUUIDString(network, uuid) < 0)
        return NULL;

    const CreationMatch creation = creation_record_check(call, connection, uuid, definition);
    if (creation == CREATED_FROM_SAME_DEFINITION)
        return g_steal_pointer(&network);
    if (creation == CREATED_FROM_OTHER_DEFINITION)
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
    if (network || tf_failed(call) || !creation_record_write(call, connection, root))
        return g_steal_pointer(&network);

    g_autofree char *text = xml_format(root);
    network = virNetworkDefineXML(connection, text);
    if (!network) {
        report_libvirt(call, NULL, "define the network");
        creation_record_remove(call, connection, xml_value(root, "uuid"));
    }
    return g_steal_pointer(&network);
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
            creation_record_remove(call, connection, uuid);
        }
        return false;
    }
    return network_restore_reservations(call, network) && network_reconnect(call, network) &&
           set_autostart(call, network) && read_details(call, network);
}

static bool read_network(TfCall *call, GError **error)
{
    g_autoptr(virNetwork) network = find_and_remove_record(call);

    if (!network) {
        if (!tf_failed(call))
            tf_gone(call);
        return !tf_failed(call);
    }
    tf_set_bool(call->state, "active",
                virNetworkIsActive(network) != 0 && !network_needs_reconnecting(call, network));
    return !tf_failed(call) && read_details(call, network);
}

/* Applies the command to each <host> of `hosts` that has no identical element in `others`. */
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
    g_autoptr(virNetwork) network = find_and_remove_record(call);

    return network ? remove_network(call, network) : !tf_failed(call);
}

const TfResource network_resource = {
    .name = "libvirt_network",
    .doc = "A virtual network: a bridge on the host, usually with DHCP, DNS and NAT.\n\n"
           "`autostart` and `dns.hosts` change in place, and any other edit replaces the network. "
           "Running VMs are then plugged into the new network without a restart. Their links go "
           "down and up, so that they ask for an address again. DHCP reservations move to the new "
           "network, and a warning names each one that fits none of its subnets.\n\n"
           "An apply starts a network that is stopped, as after a reboot of the host. A network "
           "that somebody has edited on the host is left as it is, with a warning. Apply with "
           "`-replace` to restore it.",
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
