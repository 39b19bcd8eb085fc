/* What vSphere has said of one VM, kept up to date property by property. */
#include "hypervisors/vsphere/vm-record.h"

#include "hypervisors/vsphere/staleness.h"
#include "hypervisors/vsphere/reply-filter.h"
#include "util/reason.h"

#include <string.h>

static bool text_is(const char *text, const char *value)
{
    return g_strcmp0(text, value) == 0;
}

/* Reading values. Each is NULL when its property is unset. */

/* vSphere escapes '%', '/' and '\' in a name, as a URL would. */
static void read_name(Machine *machine, const xmlNode *value)
{
    const char *text = xml_text(value);

    g_free(machine->name);
    machine->name = g_uri_unescape_string(text, NULL);
    if (!machine->name)
        machine->name = g_strdup(text);
}

static void read_customization(Machine *machine, const xmlNode *value)
{
    g_free(machine->customization_status);
    machine->customization_status = g_strdup(soap_field(value, "customizationStatus"));
    g_free(machine->customization_end);
    machine->customization_end = g_strdup(soap_field(value, "endTime"));
}

static Mac read_mac(const xmlNode *parent)
{
    const char *text = soap_field(parent, "macAddress");
    Mac mac;

    return text && mac_parse(text, &mac) ? mac : (Mac){ 0 };
}

static int compare_cards(const void *first, const void *second)
{
    const Card *a = first;
    const Card *b = second;
    return (a->key > b->key) - (a->key < b->key);
}

static void read_cards(Machine *machine, const xmlNode *value)
{
    g_array_set_size(machine->cards, 0);
    XML_FOR_EACH (device, value, "VirtualDevice") {
        /* Only network cards have these, whatever their model. */
        if (!xml_child(device, "macAddress") && !xml_child(device, "addressType"))
            continue;

        const xmlNode *link = xml_child(device, "connectable");
        const Card card = {
            .key = soap_number(device, "key"),
            .mac = read_mac(device),
            .connected = !link || soap_flag(link, "connected"),
        };
        g_array_append_val(machine->cards, card);
    }
    g_array_sort(machine->cards, compare_cards);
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

    /* The field cannot be left out, so zero stands for "unknown". */
    if (prefix > 0)
        address_set_prefix(&seen.address, prefix);
    g_array_append_val(addresses, seen);
}

static GArray *read_addresses(const xmlNode *nic)
{
    GArray *addresses = g_array_new(false, false, sizeof(SeenAddress));

    XML_FOR_EACH (entry, xml_child(nic, "ipConfig"), "ipAddress") {
        add_address(addresses, soap_field(entry, "ipAddress"), soap_number(entry, "prefixLength"),
                    soap_field(entry, "state"));
    }
    if (addresses->len > 0)
        return addresses;

    /* The older list has no prefixes or states. */
    XML_FOR_EACH (entry, nic, "ipAddress") {
        add_address(addresses, xml_text(entry), PREFIX_UNKNOWN, NULL);
    }
    return addresses;
}

static void read_nics(Machine *machine, const xmlNode *value)
{
    g_array_set_size(machine->nics, 0);
    XML_FOR_EACH (entry, value, "GuestNicInfo") {
        const ToolsNic nic = {
            .mac = read_mac(entry),
            .card_key = soap_number(entry, "deviceConfigId"),
            .connected = soap_flag(entry, "connected"),
            .addresses = read_addresses(entry),
        };
        g_array_append_val(machine->nics, nic);
    }
}

static void add_route_if_default(GArray *routes, const xmlNode *entry)
{
    const char *network_text = soap_field(entry, "network");
    Address network;

    if (soap_number(entry, "prefixLength") != 0 || !network_text ||
        !address_parse(network_text, &network))
        return;

    const xmlNode *gateway = xml_child(entry, "gateway");
    const char *gateway_text = soap_field(gateway, "ipAddress");
    DefaultRoute route = { .family = network.family, .device = soap_number(gateway, "device") };

    route.has_gateway = gateway_text && address_parse(gateway_text, &route.gateway);
    g_array_append_val(routes, route);
}

static void read_routes(Machine *machine, const xmlNode *value)
{
    g_array_set_size(machine->routes, 0);
    XML_FOR_EACH (stack, value, "GuestStackInfo") {
        XML_FOR_EACH (entry, xml_child(stack, "ipRouteConfig"), "ipRoute") {
            add_route_if_default(machine->routes, entry);
        }
    }
}

/* Properties */

typedef struct {
    const char *path;
    PropertySet set;
    void (*read)(Machine *machine, const xmlNode *value);
    size_t text_offset; /* with no function, the value is kept as text */
    Report report;
} Property;

#define KEPT_IN(member) .text_offset = offsetof(Machine, member)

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

void machine_add_paths(GString *xml, unsigned sets)
{
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        if (properties[i].set & sets)
            soap_add_text(xml, "pathSet", properties[i].path);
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

static void assign(Machine *machine, const Property *property, const xmlNode *value)
{
    if (property->read) {
        property->read(machine, value);
        return;
    }

    const char *text = xml_text(value);
    char **member = G_STRUCT_MEMBER_P(machine, property->text_offset);
    g_free(*member);
    *member = text && *text ? g_strdup(text) : NULL;
}

/* The trimmer has put the name of a limit in place of a value that was past it. */
static void note_limit(Machine *machine, const Property *property, const char *limit)
{
    const unsigned bit = 1U << (property - properties);

    machine->over_limit &= ~bit;
    if (!limit)
        return;
    machine->over_limit |= bit;
    g_free(machine->limit_passed);
    machine->limit_passed = g_strdup(limit);
}

bool machine_check_limits(const Machine *machine, GError **error)
{
    if (machine->over_limit)
        g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                    "The VM's property %s is over the limit of %.60s.",
                    properties[g_bit_nth_lsf(machine->over_limit, -1)].path, machine->limit_passed);
    return !machine->over_limit;
}

/* Returns the set of Reports that were among them. */
static unsigned apply_changes(Machine *machine, const xmlNode *update)
{
    unsigned reports = 0;

    XML_FOR_EACH (change, update, "changeSet") {
        const Property *property = property_named(soap_field(change, "name"));
        if (!property)
            continue;

        assign(machine, property, xml_child(change, "val"));
        note_limit(machine, property, soap_field(change, TRIMMED_VALUE));
        reports |= property->report;
        if (property->report)
            g_clear_error(&machine->refusal);
    }
    return reports;
}

static bool apply_missing(Machine *machine, const xmlNode *missing, GError **error)
{
    const Property *property = property_named(soap_field(missing, "path"));
    g_autoptr(GError) fault =
        soap_fault(xml_child(xml_child(missing, "fault"), "fault"), NULL, NULL);

    if (fault->code == FAULT_STATE_LOST) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    if (property)
        assign(machine, property, NULL);
    if (fault->code == FAULT_NO_PERMISSION && !machine->refusal)
        machine->refusal = soap_error_to_reason(fault);
    return true;
}

static bool nic_has(const ToolsNic *nic, const Address *address)
{
    for (guint i = 0; i < nic->addresses->len; i++) {
        if (address_equal(&g_array_index(nic->addresses, SeenAddress, i).address, address))
            return true;
    }
    return false;
}

bool machine_lists_address(const Machine *machine, const Address *address)
{
    for (guint i = 0; i < machine->nics->len; i++) {
        if (nic_has(&g_array_index(machine->nics, ToolsNic, i), address))
            return true;
    }
    return false;
}

bool machine_apply(Machine *machine, const xmlNode *update, GError **error)
{
    g_auto(BeforeUpdate) before = freshness_before_update(machine);
    freshness_after_update(machine, &before, apply_changes(machine, update));

    XML_FOR_EACH (missing, update, "missingSet") {
        if (!apply_missing(machine, missing, error))
            return false;
    }
    return true;
}

/* The record */

static void tools_nic_clear(void *data)
{
    ToolsNic *nic = data;
    g_array_unref(nic->addresses);
}

Machine *machine_new(const char *id)
{
    Machine *machine = g_new0(Machine, 1);
    machine->id = g_strdup(id);
    machine->cards = g_array_new(false, false, sizeof(Card));
    machine->nics = g_array_new(false, false, sizeof(ToolsNic));
    machine->routes = g_array_new(false, false, sizeof(DefaultRoute));
    g_array_set_clear_func(machine->nics, tools_nic_clear);
    return machine;
}

void machine_free(void *data)
{
    Machine *machine = data;

    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
        assign(machine, &properties[i], NULL);
    g_array_unref(machine->cards);
    g_array_unref(machine->nics);
    g_array_unref(machine->routes);
    g_clear_error(&machine->refusal);
    g_free(machine->limit_passed);
    g_free(machine->id);
    g_free(machine);
}

VmState machine_state(const Machine *machine)
{
    if (text_is(machine->power_state, "poweredOn"))
        return VM_STATE_RUNNING;
    if (text_is(machine->power_state, "suspended"))
        return VM_STATE_PAUSED;
    return text_is(machine->power_state, "poweredOff") ? VM_STATE_OFF : VM_STATE_UNKNOWN;
}

bool machine_is_template(const Machine *machine)
{
    return text_is(machine->is_template, "true");
}

bool machine_is_connected(const Machine *machine)
{
    return !machine->connection_state || text_is(machine->connection_state, "connected");
}

bool machine_is_reporting(const Machine *machine)
{
    return machine_state(machine) == VM_STATE_RUNNING &&
           text_is(machine->tools_status, "guestToolsRunning");
}
