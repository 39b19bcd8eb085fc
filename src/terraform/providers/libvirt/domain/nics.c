/* The NICs of a libvirt_domain: their XML, and reading them back. */
#include "terraform/providers/libvirt/domain/nics.h"

#include "terraform/providers/libvirt/address-text.h"
#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/domain/device-map.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/domain/schema.h"
#include "terraform/providers/libvirt/reservations/mac-owner.h"
#include "terraform/providers/libvirt/reservations/read.h"
#include "terraform/providers/libvirt/resource-import.h"
#include "terraform/providers/libvirt/state-merge.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/xml-path.h"
#include "util/mac.h"

typedef struct {
    const char *attribute;
    const char *type;
    const char *source;
    const char *mode;
} Attachment;

/* If a block sets several of these attributes, the first one counts. */
static const Attachment attachments[] = {
    { "network_name", "network", "source/@network", NULL },
    { "network_id", NULL, NULL, NULL },
    { "bridge", "bridge", "source/@bridge", NULL },
    { "vepa", "direct", "source/@dev", "vepa" },
    { "private", "direct", "source/@dev", "private" },
    { "macvtap", "direct", "source/@dev", "bridge" },
    { "passthrough", "direct", "source/@dev", "passthrough" },
    { 0 },
};

static const Attachment *find_attachment(const TfValue *nic)
{
    const Attachment *row = attachments;

    while (row->attribute && !tf_get_nonempty(nic, row->attribute) &&
           !tf_is_unknown(nic, row->attribute))
        row++;
    return row;
}

const char *nic_attachment(const TfValue *nic)
{
    return find_attachment(nic)->attribute;
}

void nic_copy_attachment(TfValue *to, const TfValue *from)
{
    for (const Attachment *row = attachments; row->attribute; row++)
        copy_at(to, from, row->attribute);
}

bool nic_is_moved(const TfValue *before, const TfValue *nic)
{
    const char *attribute = nic_attachment(nic);

    return g_strcmp0(attribute, nic_attachment(before)) != 0 ||
           (attribute && !tf_value_equal(tf_get(before, attribute), tf_get(nic, attribute)));
}

const TfValue *nics_find_same(const TfValue *resource, const TfValue *nic)
{
    for (size_t i = 0; i < tf_count(resource, NICS); i++) {
        const TfValue *other = tf_item(resource, NICS, i);

        if (same_mac(tf_get_string(other, "mac"), tf_get_string(nic, "mac")))
            return other;
    }
    return NULL;
}

static void set_network(TfValue *nic, virNetwork *network)
{
    char uuid[VIR_UUID_STRING_BUFLEN] = "";

    virNetworkGetUUIDString(network, uuid);
    tf_set_string(nic, "network_id", uuid);
    tf_set_string(nic, "network_name", virNetworkGetName(network));
}

static void set_mac(TfValue *nic, const char *text)
{
    g_autofree char *upper = mac_in_upper_case(text);

    tf_set_string(nic, "mac", upper);
}

/* Fills in whichever of the network's name and UUID the block lacks. */
static bool resolve_network(TfCall *call, virConnect *connection, TfValue *nic)
{
    const char *name = tf_get_nonempty(nic, "network_name");
    const char *uuid = tf_get_nonempty(nic, "network_id");

    if (!name && !uuid) {
        tf_set_string(nic, "network_name", "");
        tf_set_string(nic, "network_id", "");
        return true;
    }

    const char *path = tf_path_in(call, nic, name ? "network_name" : "network_id");
    g_autoptr(virNetwork) network = name ? virNetworkLookupByName(connection, name)
                                         : virNetworkLookupByUUIDString(connection, uuid);
    if (!network)
        return report_libvirt(call, path, "find the network");
    set_network(nic, network);

    g_autofree char *mac =
        tf_get_nonempty(nic, "mac")
            ? NULL
            : mac_owner_find_reusable(network, nic, tf_get_string(call->state, "name"));
    if (mac)
        set_mac(nic, mac);
    return true;
}

void nic_choose_mac(TfValue *nic)
{
    const guint32 random = g_random_int();
    const Mac mac = { { 0x52, 0x54, 0x00, random >> 16, random >> 8, random } };

    if (!tf_get_nonempty(nic, "mac"))
        set_mac(nic, mac_text(&mac).text);
}

bool nics_resolve(TfCall *call, virConnect *connection)
{
    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        TfValue *nic = tf_edit_item(call->state, NICS, i);
        const TfValue *before = nics_find_same(call->prior, nic);
        const bool is_resolved =
            before && !nic_is_moved(before, nic) && tf_is_known(nic, "network_id");

        if (!is_resolved && !resolve_network(call, connection, nic))
            return false;
        nic_choose_mac(nic);
    }
    return true;
}

void nics_define(const TfValue *resource, xmlNode *devices)
{
    for (size_t i = 0; i < tf_count(resource, NICS); i++) {
        const TfValue *nic = tf_item(resource, NICS, i);
        const Attachment *attachment = find_attachment(nic);
        g_autofree char *mac = mac_in_upper_case(tf_get_string(nic, "mac"));
        xmlNode *node = xml_add(devices, "interface");

        xml_put(node, "@type", attachment->type ? attachment->type : "user");
        xml_put(node, "mac/@address", mac);
        if (attachment->source)
            xml_put(node, attachment->source, tf_get_string(nic, attachment->attribute));
        xml_put(node, "source/@mode", attachment->mode);
        xml_put(node, "model/@type", "virtio");
    }
}

static TfValue *read_attachment(const xmlNode *node)
{
    TfValue *seen = tf_value_new_object();

    for (const Attachment *row = attachments; row->attribute; row++) {
        const bool applies = row->type && xml_attribute_is(node, "type", row->type) &&
                             (!row->mode || xml_value_is(node, "source/@mode", row->mode));

        tf_set_string(seen, row->attribute, applies ? xml_value(node, row->source) : "");
    }
    return seen;
}

/* A network that is missing leaves the NIC with no network_id, and with no reservations. */
static void read_network(TfValue *nic, virConnect *connection)
{
    const char *name = tf_get_nonempty(nic, "network_name");
    g_autoptr(virNetwork) network = name ? virNetworkLookupByName(connection, name) : NULL;
    g_autofree char *text = network ? virNetworkGetXMLDesc(network, 0) : NULL;
    g_autoptr(xmlDoc) document = text ? xml_parse(text, "network", NULL) : NULL;

    if (network)
        set_network(nic, network);
    reservations_read(nic, xmlDocGetRootElement(document));
}

static void read_nic(TfValue *nic, virConnect *connection, const xmlNode *node,
                     bool uses_stylesheet)
{
    const char *mac = xml_value(node, "mac/@address");
    g_autoptr(TfValue) seen = read_attachment(node);

    if (mac && !same_mac(mac, tf_get_string(nic, "mac")))
        set_mac(nic, mac);
    state_merge(nic, seen, uses_stylesheet);
    read_network(nic, connection);
    if (!tf_get_string(nic, "hostname"))
        tf_set_string(nic, "hostname", "");
    if (tf_count(nic, "addresses") == 0)
        tf_set(nic, "addresses", tf_value_new_list());
}

static bool has_block(const TfValue *state, const xmlNode *node)
{
    for (size_t i = 0; i < tf_count(state, NICS); i++) {
        if (same_mac(tf_get_string(tf_item(state, NICS, i), "mac"),
                     xml_value(node, "mac/@address")))
            return true;
    }
    return false;
}

void nics_read(TfCall *call, virConnect *connection, const xmlNode *root)
{
    TfValue *state = call->state;
    const bool uses_stylesheet = has_stylesheet(state);
    const xmlNode *by_position = xml_find(root, "devices/interface");

    for (size_t i = 0; i < tf_count(state, NICS); i++) {
        TfValue *nic = tf_edit_item(state, NICS, i);
        const xmlNode *node = domain_find_nic_element(root, tf_get_string(nic, "mac"));

        /* A stylesheet may give a NIC another MAC. */
        if (!node && uses_stylesheet && !has_block(state, by_position))
            node = by_position;
        if (node)
            read_nic(nic, connection, node, uses_stylesheet);
        by_position = xml_next(by_position);
    }
    XML_FOR_EACH (node, xml_child(root, "devices"), "interface") {
        if (!has_block(state, node) &&
            (is_being_imported(call) || device_map_has_nic(root, xml_value(node, "mac/@address"))))
            read_nic(tf_append(state, NICS, tf_value_new_object()), connection, node, false);
    }
}
