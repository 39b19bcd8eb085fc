/* Reads the properties of a VM from vSphere's updates into its record. */
#include "hypervisors/vsphere/vm-record.h"

#include "hypervisors/vsphere/reply-filter.h"
#include "util/reason.h"

#include <string.h>

static bool text_is(const char *text, const char *value)
{
    return g_strcmp0(text, value) == 0;
}

/* Each read_*() function gets a value of NULL when its property becomes unset. */

/* vSphere escapes '%', '/' and '\' in a name, as a URL would. */
static void read_name(VsphereVmRecord *record, const xmlNode *value)
{
    const char *text = xml_text(value);

    g_free(record->name);
    record->name = g_uri_unescape_string(text, NULL);
    if (!record->name)
        record->name = g_strdup(text);
}

static void read_customization(VsphereVmRecord *record, const xmlNode *value)
{
    g_free(record->customization_status);
    record->customization_status = g_strdup(vsphere_soap_field(value, "customizationStatus"));
    g_free(record->customization_end);
    record->customization_end = g_strdup(vsphere_soap_field(value, "endTime"));
}

static Mac read_mac(const xmlNode *parent)
{
    const char *text = vsphere_soap_field(parent, "macAddress");
    Mac mac;

    return text && mac_parse(text, &mac) ? mac : (Mac){ 0 };
}

static int compare_cards(const void *first, const void *second)
{
    const VsphereEthernetCard *a = first;
    const VsphereEthernetCard *b = second;
    return (a->key > b->key) - (a->key < b->key);
}

static void read_cards(VsphereVmRecord *record, const xmlNode *value)
{
    g_array_set_size(record->cards, 0);
    XML_FOR_EACH (device, value, "VirtualDevice") {
        /* Only network cards have these, whatever their model. */
        if (!xml_child(device, "macAddress") && !xml_child(device, "addressType"))
            continue;

        const xmlNode *link = xml_child(device, "connectable");
        const VsphereEthernetCard card = {
            .key = vsphere_soap_number(device, "key"),
            .mac = read_mac(device),
            .connected = !link || vsphere_soap_flag(link, "connected"),
        };
        g_array_append_val(record->cards, card);
    }
    g_array_sort(record->cards, compare_cards);
}

/* Tools for Linux calls every IPv6 address "unknown", so that must count. */
static AddressValidity validity_of(const char *state)
{
    if (text_is(state, "tentative"))
        return VALIDITY_TENTATIVE;
    if (text_is(state, "duplicate") || text_is(state, "invalid") || text_is(state, "inaccessible"))
        return VALIDITY_DUPLICATE;
    return VALIDITY_CURRENT;
}

static void add_address(GArray *addresses, const char *text, int prefix, const char *state)
{
    SeenAddress seen = { .validity = validity_of(state) };

    if (!text || !address_parse(text, &seen.address))
        return;

    /* vSphere always sends a prefix length, and sends zero if it knows none. */
    if (prefix > 0)
        address_set_prefix(&seen.address, prefix);
    g_array_append_val(addresses, seen);
}

static GArray *read_addresses(const xmlNode *nic)
{
    GArray *addresses = g_array_new(false, false, sizeof(SeenAddress));

    XML_FOR_EACH (entry, xml_child(nic, "ipConfig"), "ipAddress") {
        add_address(addresses, vsphere_soap_field(entry, "ipAddress"),
                    vsphere_soap_number(entry, "prefixLength"), vsphere_soap_field(entry, "state"));
    }
    if (addresses->len > 0)
        return addresses;

    /* The older list has no prefixes or states. */
    XML_FOR_EACH (entry, nic, "ipAddress") {
        add_address(addresses, xml_text(entry), PREFIX_UNKNOWN, NULL);
    }
    return addresses;
}

static void read_nics(VsphereVmRecord *record, const xmlNode *value)
{
    g_array_set_size(record->nics, 0);
    XML_FOR_EACH (entry, value, "GuestNicInfo") {
        const VsphereToolsNic nic = {
            .mac = read_mac(entry),
            .card_key = vsphere_soap_number(entry, "deviceConfigId"),
            .connected = vsphere_soap_flag(entry, "connected"),
            .addresses = read_addresses(entry),
        };
        g_array_append_val(record->nics, nic);
    }
}

static void add_route_if_default(GArray *routes, const xmlNode *entry)
{
    const char *network_text = vsphere_soap_field(entry, "network");
    Address network;

    if (vsphere_soap_number(entry, "prefixLength") != 0 || !network_text ||
        !address_parse(network_text, &network))
        return;

    const xmlNode *gateway = xml_child(entry, "gateway");
    const char *gateway_text = vsphere_soap_field(gateway, "ipAddress");
    VsphereDefaultRoute route = { .family = network.family,
                                  .device = vsphere_soap_number(gateway, "device") };

    route.has_gateway = gateway_text && address_parse(gateway_text, &route.gateway);
    g_array_append_val(routes, route);
}

static void read_routes(VsphereVmRecord *record, const xmlNode *value)
{
    g_array_set_size(record->routes, 0);
    XML_FOR_EACH (stack, value, "GuestStackInfo") {
        XML_FOR_EACH (entry, xml_child(stack, "ipRouteConfig"), "ipRoute") {
            add_route_if_default(record->routes, entry);
        }
    }
}

/* Properties */

typedef struct {
    const char *path;
    VspherePropertySet set;
    void (*read)(VsphereVmRecord *record, const xmlNode *value);
    size_t text_offset; /* with no function, the value is kept as text */
    VsphereAddressReport report;
} Property;

#define KEPT_IN(member) .text_offset = offsetof(VsphereVmRecord, member)

static const Property properties[] = {
    { "name", PROPERTIES_SUMMARY, .read = read_name },
    { "config.uuid", PROPERTIES_SUMMARY, KEPT_IN(bios_uuid) },
    { "config.instanceUuid", PROPERTIES_SUMMARY, KEPT_IN(instance_uuid) },
    { "config.template", PROPERTIES_SUMMARY, KEPT_IN(is_template) },
    { "runtime.powerState", PROPERTIES_SUMMARY, KEPT_IN(power_state) },
    { "runtime.connectionState", PROPERTIES_DETAILS, KEPT_IN(connection_state) },
    { "runtime.bootTime", PROPERTIES_DETAILS, KEPT_IN(boot_time) },
    { "config.hardware.device", PROPERTIES_DETAILS, .read = read_cards },
    { "config.tools.pendingCustomization", PROPERTIES_DETAILS, KEPT_IN(customization_package) },
    { "guest.toolsRunningStatus", PROPERTIES_DETAILS, KEPT_IN(tools_status) },
    { "guest.ipAddress", PROPERTIES_DETAILS, KEPT_IN(primary_address), .report = REPORT_PRIMARY },
    { "guest.net", PROPERTIES_DETAILS, .read = read_nics, .report = REPORT_NICS },
    { "guest.ipStack", PROPERTIES_DETAILS, .read = read_routes },
    { "guest.customizationInfo", PROPERTIES_SINCE_7_0_2, .read = read_customization },
};

void vsphere_record_add_paths(GString *xml, unsigned sets)
{
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        if (properties[i].set & sets)
            vsphere_soap_add_text(xml, "pathSet", properties[i].path);
    }
}

static const Property *property_named(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        if (text_is(path, properties[i].path))
            return &properties[i];
    }
    return NULL;
}

static void assign(VsphereVmRecord *record, const Property *property, const xmlNode *value)
{
    if (property->read) {
        property->read(record, value);
        return;
    }

    const char *text = xml_text(value);
    char **member = G_STRUCT_MEMBER_P(record, property->text_offset);
    g_free(*member);
    *member = text && *text ? g_strdup(text) : NULL;
}

/* Records whether the reply filter has left out the property's value. limit is NULL if it has
 * not. */
static void note_limit(VsphereVmRecord *record, const Property *property, const char *limit)
{
    const unsigned bit = 1U << (property - properties);

    record->over_limit &= ~bit;
    if (!limit)
        return;
    record->over_limit |= bit;
    g_free(record->limit_passed);
    record->limit_passed = g_strdup(limit);
}

bool vsphere_record_check_limits(const VsphereVmRecord *record, GError **error)
{
    if (record->over_limit)
        g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                    "The VM's property %s is over the limit of %.60s.",
                    properties[g_bit_nth_lsf(record->over_limit, -1)].path, record->limit_passed);
    return !record->over_limit;
}

unsigned vsphere_record_apply_changes(VsphereVmRecord *record, const xmlNode *update)
{
    unsigned reports = 0;

    XML_FOR_EACH (change, update, "changeSet") {
        const Property *property = property_named(vsphere_soap_field(change, "name"));
        if (!property)
            continue;

        assign(record, property, xml_child(change, "val"));
        note_limit(record, property, vsphere_soap_field(change, VALUE_OVER_LIMIT));
        reports |= property->report;
        if (property->report)
            g_clear_error(&record->refusal);
    }
    return reports;
}

static bool apply_missing(VsphereVmRecord *record, const xmlNode *missing, GError **error)
{
    const Property *property = property_named(vsphere_soap_field(missing, "path"));
    g_autoptr(GError) fault =
        vsphere_soap_fault(xml_child(xml_child(missing, "fault"), "fault"), NULL, NULL);

    if (fault->code == FAULT_STATE_LOST) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    if (property)
        assign(record, property, NULL);
    if (fault->code == FAULT_NO_PERMISSION && !record->refusal)
        record->refusal = vsphere_soap_error_to_reason(fault);
    return true;
}

static bool nic_has(const VsphereToolsNic *nic, const Address *address)
{
    for (guint i = 0; i < nic->addresses->len; i++) {
        if (address_equal(&g_array_index(nic->addresses, SeenAddress, i).address, address))
            return true;
    }
    return false;
}

bool vsphere_record_lists_address(const VsphereVmRecord *record, const Address *address)
{
    for (guint i = 0; i < record->nics->len; i++) {
        if (nic_has(&g_array_index(record->nics, VsphereToolsNic, i), address))
            return true;
    }
    return false;
}

bool vsphere_record_apply_missing(VsphereVmRecord *record, const xmlNode *update, GError **error)
{
    XML_FOR_EACH (missing, update, "missingSet") {
        if (!apply_missing(record, missing, error))
            return false;
    }
    return true;
}

/* The record */

static void tools_nic_clear(void *data)
{
    VsphereToolsNic *nic = data;
    g_array_unref(nic->addresses);
}

VsphereVmRecord *vsphere_record_new(const char *id)
{
    VsphereVmRecord *record = g_new0(VsphereVmRecord, 1);
    record->id = g_strdup(id);
    record->cards = g_array_new(false, false, sizeof(VsphereEthernetCard));
    record->nics = g_array_new(false, false, sizeof(VsphereToolsNic));
    record->routes = g_array_new(false, false, sizeof(VsphereDefaultRoute));
    g_array_set_clear_func(record->nics, tools_nic_clear);
    return record;
}

void vsphere_record_free(void *data)
{
    VsphereVmRecord *record = data;

    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
        assign(record, &properties[i], NULL);
    g_array_unref(record->cards);
    g_array_unref(record->nics);
    g_array_unref(record->routes);
    g_clear_error(&record->refusal);
    g_free(record->limit_passed);
    g_free(record->id);
    g_free(record);
}

VmState vsphere_record_state(const VsphereVmRecord *record)
{
    if (text_is(record->power_state, "poweredOn"))
        return VM_STATE_RUNNING;
    if (text_is(record->power_state, "suspended"))
        return VM_STATE_PAUSED;
    return text_is(record->power_state, "poweredOff") ? VM_STATE_OFF : VM_STATE_UNKNOWN;
}

bool vsphere_record_is_template(const VsphereVmRecord *record)
{
    return text_is(record->is_template, "true");
}

bool vsphere_record_is_connected(const VsphereVmRecord *record)
{
    return !record->connection_state || text_is(record->connection_state, "connected");
}

bool vsphere_record_is_reporting(const VsphereVmRecord *record)
{
    return vsphere_record_state(record) == VM_STATE_RUNNING &&
           text_is(record->tools_status, "guestToolsRunning");
}
