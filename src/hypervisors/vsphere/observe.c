/* Turns the record of a VM into observations of its NICs, addresses and default routes. */
#include "hypervisors/vsphere/observe.h"

#include "hypervisors/vsphere/staleness.h"
#include "util/reason.h"

/* Each card and route is compared with every NIC that Tools lists, so their numbers are limited. A
 * real VM has 10 cards at most, and Tools reports 100 routes at most. */
enum {
    MAX_CARDS = 256,
    MAX_DEFAULT_ROUTES = 256,
};

static const VsphereEthernetCard *card_at(const VsphereVmRecord *record, guint index)
{
    return &g_array_index(record->cards, VsphereEthernetCard, index);
}

static const VsphereToolsNic *nic_at(const VsphereVmRecord *record, guint index)
{
    return &g_array_index(record->nics, VsphereToolsNic, index);
}

/* The machine */

/* Both the VM's device and Tools tell whether a link is up, and one may do so before the other. */
static bool link_is_up(const VsphereVmRecord *record, const VsphereEthernetCard *card)
{
    for (guint i = 0; i < record->nics->len; i++) {
        if (nic_at(record, i)->connected && mac_equal(&nic_at(record, i)->mac, &card->mac))
            return true;
    }
    return card->connected;
}

static void observe_machine(const VsphereVmRecord *record, Observation *seen)
{
    seen->state = vsphere_record_state(record);
    if (vsphere_record_is_template(record))
        observation_add_note(seen, "It is a template, which cannot start: wait for a clone of it.");

    for (guint i = 0; i < record->cards->len; i++) {
        const VsphereEthernetCard *card = card_at(record, i);
        observation_add_nic(seen, (int)i, &card->mac)->link_down = !link_is_up(record, card);
    }
}

/* Addresses */

static AddressValidity validity_in(const VsphereVmRecord *record, AddressValidity reported)
{
    if (vsphere_customization_may_replace_addresses(record))
        return VALIDITY_UNCUSTOMIZED;
    return record->staleness != NOT_STALE ? VALIDITY_STALE : reported;
}

/* Tools takes its primary address from any interface, such as docker0 while the NIC has none yet.
 * With no name, MAC or prefix to go by, such a bridge is known only by its default address. */
static bool is_default_of_bridge(const Address *address)
{
    static const char *const others[] = { "192.168.122.1", "10.88.0.1", "10.0.3.1", NULL };
    const uint8_t *bytes = address->bytes;

    if (address->family != FAMILY_IPV4 || address->prefix != PREFIX_UNKNOWN)
        return false;

    const bool is_dockers =
        bytes[0] == 172 && bytes[1] >= 17 && bytes[1] <= 31 && bytes[2] == 0 && bytes[3] == 1;
    return is_dockers || g_strv_contains(others, address_text(address).text);
}

static void add_address(const VsphereVmRecord *record, Observation *seen, Interface *interface,
                        const SeenAddress *reported)
{
    if (is_default_of_bridge(&reported->address))
        observation_add_note(seen,
                             "VMware Tools reports %s, which is taken for that of a bridge inside "
                             "the guest, such as Docker's.",
                             address_text(&reported->address).text);
    else
        interface_add_address(interface, &reported->address,
                              validity_in(record, reported->validity));
}

/* A guest may give its NIC another MAC, so that of the VM's device is preferred to the one from
 * Tools. */
static const Mac *mac_of(const VsphereVmRecord *record, const VsphereToolsNic *nic)
{
    for (guint i = 0; nic->card_key >= 0 && i < record->cards->len; i++) {
        const VsphereEthernetCard *card = card_at(record, i);
        if (card->key == nic->card_key && !mac_is_zero(&card->mac))
            return &card->mac;
    }
    return mac_is_zero(&nic->mac) ? NULL : &nic->mac;
}

/* Gives the index of the first card whose link is up, or else of the first card, or else -1. */
static int guess_primary_card(const VsphereVmRecord *record, bool *is_certain)
{
    int first_up = -1;
    guint n_up = 0;

    for (guint i = 0; i < record->cards->len; i++) {
        if (card_at(record, i)->connected && n_up++ == 0)
            first_up = (int)i;
    }
    *is_certain = n_up <= 1;
    return first_up < 0 && record->cards->len > 0 ? 0 : first_up;
}

/* Old versions of Tools, and OpenBSD's, report one primary address and no NICs. */
static void observe_primary_address(const VsphereVmRecord *record, Observation *seen)
{
    Address address;
    if (!record->primary_address || !address_parse(record->primary_address, &address))
        return;

    bool is_certain = false;
    const int index = guess_primary_card(record, &is_certain);
    const Mac *mac = index < 0 ? NULL : &card_at(record, index)->mac;

    add_address(record, seen, observation_add_interface(seen, NULL, mac),
                &(SeenAddress){ .address = address, .validity = VALIDITY_CURRENT });
    observation_add_note(seen, "VMware Tools reports only its primary address, and no NICs. A "
                               "newer Tools may report them all.");
    if (!is_certain)
        observation_add_warning(seen,
                                "VMware Tools does not say which NIC has %s; NIC %d is assumed.",
                                address_text(&address).text, index);
}

static void observe_addresses(const VsphereVmRecord *record, Observation *seen)
{
    for (guint i = 0; i < record->nics->len; i++) {
        const VsphereToolsNic *nic = nic_at(record, i);
        Interface *interface = observation_add_interface(seen, NULL, mac_of(record, nic));

        for (guint j = 0; j < nic->addresses->len; j++)
            add_address(record, seen, interface, &g_array_index(nic->addresses, SeenAddress, j));
    }

    /* Where Tools lists NICs, a primary address that is on none of them is old, or a bridge's. */
    if (record->nics->len == 0)
        observe_primary_address(record, seen);

    if (record->staleness == STALE_BEFORE_CUSTOMIZATION)
        observation_add_note(seen, "The guest's customization has just ended, and VMware Tools can "
                                   "take 30 s to report the addresses that it gave.");
    else if (vsphere_customization_may_replace_addresses(record))
        observation_add_note(seen, "The guest's customization has not finished. The VM's events "
                                   "in vSphere show how far it is.");
    if (vsphere_customization_has_failed(record))
        observation_add_warning(seen, "The guest's customization failed, so it may not have the "
                                      "addresses that were meant for it.");
}

/* Routes */

static bool is_on_link(const VsphereToolsNic *nic, const Address *gateway)
{
    for (guint i = 0; i < nic->addresses->len; i++) {
        const Address *address = &g_array_index(nic->addresses, SeenAddress, i).address;
        if (address->prefix != PREFIX_UNKNOWN && network_contains(address, gateway))
            return true;
    }
    return false;
}

/* A route names its device by a number of Tools' own, and nothing promises that guest.net has the
 * same order. So where possible, the NIC whose subnet holds the gateway is chosen. */
static const VsphereToolsNic *nic_of_route(const VsphereVmRecord *record,
                                           const VsphereDefaultRoute *route)
{
    const bool is_listed = route->device >= 0 && (guint)route->device < record->nics->len;
    const VsphereToolsNic *numbered = is_listed ? nic_at(record, route->device) : NULL;

    if (!route->has_gateway || address_is_link_local(&route->gateway) ||
        (numbered && is_on_link(numbered, &route->gateway)))
        return numbered;

    for (guint i = 0; i < record->nics->len; i++) {
        if (is_on_link(nic_at(record, i), &route->gateway))
            return nic_at(record, i);
    }
    return numbered;
}

static void observe_routes(const VsphereVmRecord *record, Observation *seen)
{
    for (guint i = 0; i < record->routes->len; i++) {
        const VsphereDefaultRoute *route = &g_array_index(record->routes, VsphereDefaultRoute, i);
        const VsphereToolsNic *nic = nic_of_route(record, route);
        const Mac *mac = nic ? mac_of(record, nic) : NULL;
        if (mac)
            observation_add_gateway(seen, route->family, NULL, mac);
    }
}

/* Looks */

static GError *find_reason_to_fail(const VsphereVmRecord *record, Topic topic)
{
    GError *error = NULL;

    if (record->refusal)
        return g_error_copy(record->refusal);
    if (!vsphere_record_check_limits(record, &error))
        return error;
    if (!vsphere_record_is_connected(record))
        return g_error_new(PASSING_ERROR, REASON_UNREACHABLE,
                           "vSphere calls the VM \"%.40s\", so what it knows of it may be old. "
                           "Check the VM's host and datastore.",
                           record->connection_state);
    if (vsphere_record_state(record) == VM_STATE_UNKNOWN)
        return g_error_new(REASON_ERROR, REASON_BAD_REPLY, "vSphere gave the VM no power state.");
    if (record->cards->len > MAX_CARDS || record->routes->len > MAX_DEFAULT_ROUTES)
        return g_error_new(REASON_ERROR, REASON_BAD_REPLY,
                           "The VM is over the limit of %d NICs or %d default routes.", MAX_CARDS,
                           MAX_DEFAULT_ROUTES);

    if (topic == TOPIC_MACHINE || vsphere_record_is_reporting(record))
        return NULL;
    if (vsphere_record_state(record) != VM_STATE_RUNNING)
        return g_error_new(REASON_ERROR, REASON_NOT_RUNNING, "The VM is not running.");
    return g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                       "VMware Tools is not running. Check that it (or open-vm-tools) is installed "
                       "in the guest, and started.");
}

Observation *vsphere_observe(const VsphereVmRecord *record, Topic topic, GError **error)
{
    GError *obstacle = find_reason_to_fail(record, topic);
    if (obstacle) {
        g_propagate_error(error, obstacle);
        return NULL;
    }

    g_autoptr(Observation) seen = observation_new();
    if (topic == TOPIC_MACHINE)
        observe_machine(record, seen);
    else if (topic == TOPIC_AGENT)
        observe_addresses(record, seen);
    else
        observe_routes(record, seen);
    return observation_check_limits(seen, error) ? g_steal_pointer(&seen) : NULL;
}
