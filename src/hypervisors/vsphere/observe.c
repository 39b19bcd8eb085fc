/* Turning what vSphere has said of a VM into observations. */
#include "hypervisors/vsphere/observe.h"

#include "hypervisors/vsphere/staleness.h"
#include "util/reason.h"

/* Each card and route is matched against all that Tools lists. A VM has 10 cards at most, and
 * Tools reports 100 routes. */
enum {
    MAX_CARDS = 256,
    MAX_DEFAULT_ROUTES = 256,
};

static const Card *card_at(const Machine *machine, guint index)
{
    return &g_array_index(machine->cards, Card, index);
}

static const ToolsNic *nic_at(const Machine *machine, guint index)
{
    return &g_array_index(machine->nics, ToolsNic, index);
}

/* The machine */

/* The link's state is told in two places, which need not change together. */
static bool link_is_up(const Machine *machine, const Card *card)
{
    for (guint i = 0; i < machine->nics->len; i++) {
        if (nic_at(machine, i)->connected && mac_equal(&nic_at(machine, i)->mac, &card->mac))
            return true;
    }
    return card->connected;
}

static void observe_machine(const Machine *machine, Observation *seen)
{
    seen->state = machine_state(machine);
    if (machine_is_template(machine))
        observation_add_note(seen, "It is a template, which cannot start: wait for a clone of it.");

    for (guint i = 0; i < machine->cards->len; i++) {
        const Card *card = card_at(machine, i);
        observation_add_nic(seen, (int)i, &card->mac)->link_down = !link_is_up(machine, card);
    }
}

/* Addresses */

static AddressValidity validity_in(const Machine *machine, AddressValidity reported)
{
    if (customization_may_replace_addresses(machine))
        return VALIDITY_UNCUSTOMIZED;
    return machine->doubt != DOUBT_NONE ? VALIDITY_STALE : reported;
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

static void add_address(const Machine *machine, Observation *seen, Interface *interface,
                        const SeenAddress *reported)
{
    if (is_default_of_bridge(&reported->address))
        observation_add_note(seen,
                             "VMware Tools reports %s, which is taken for that of a bridge inside "
                             "the guest, such as Docker's.",
                             address_text(&reported->address).text);
    else
        interface_add_address(interface, &reported->address,
                              validity_in(machine, reported->validity));
}

/* A guest may give a card another MAC, so the card that vSphere names comes first. */
static const Mac *mac_of(const Machine *machine, const ToolsNic *nic)
{
    for (guint i = 0; nic->card_key >= 0 && i < machine->cards->len; i++) {
        const Card *card = card_at(machine, i);
        if (card->key == nic->card_key && !mac_is_zero(&card->mac))
            return &card->mac;
    }
    return mac_is_zero(&nic->mac) ? NULL : &nic->mac;
}

/* The first card whose link is up, else the first; -1 if there is none. */
static int guess_primary_card(const Machine *machine, bool *is_certain)
{
    int first_up = -1;
    guint n_up = 0;

    for (guint i = 0; i < machine->cards->len; i++) {
        if (card_at(machine, i)->connected && n_up++ == 0)
            first_up = (int)i;
    }
    *is_certain = n_up <= 1;
    return first_up < 0 && machine->cards->len > 0 ? 0 : first_up;
}

static void observe_primary_address(const Machine *machine, Observation *seen)
{
    Address address;
    if (!machine->primary_address || !address_parse(machine->primary_address, &address))
        return;

    bool is_certain = false;
    const int index = guess_primary_card(machine, &is_certain);
    const Mac *mac = index < 0 ? NULL : &card_at(machine, index)->mac;

    add_address(machine, seen, observation_add_interface(seen, NULL, mac),
                &(SeenAddress){ .address = address, .validity = VALIDITY_CURRENT });
    observation_add_note(seen, "VMware Tools reports only its primary address, and no NICs. A "
                               "newer Tools may report them all.");
    if (!is_certain)
        observation_add_warning(seen,
                                "VMware Tools does not say which NIC has %s; NIC %d is assumed.",
                                address_text(&address).text, index);
}

static void observe_addresses(const Machine *machine, Observation *seen)
{
    for (guint i = 0; i < machine->nics->len; i++) {
        const ToolsNic *nic = nic_at(machine, i);
        Interface *interface = observation_add_interface(seen, NULL, mac_of(machine, nic));

        for (guint j = 0; j < nic->addresses->len; j++)
            add_address(machine, seen, interface, &g_array_index(nic->addresses, SeenAddress, j));
    }

    /* Where Tools lists NICs, a primary address that is on none of them is old, or a bridge's. */
    if (machine->nics->len == 0)
        observe_primary_address(machine, seen);

    if (machine->doubt == DOUBT_BEFORE_CUSTOMIZATION)
        observation_add_note(seen, "The guest's customization has just ended, and VMware Tools can "
                                   "take 30 s to report the addresses that it gave.");
    else if (customization_may_replace_addresses(machine))
        observation_add_note(seen, "The guest's customization has not finished. The VM's events "
                                   "in vSphere show how far it is.");
    if (customization_has_failed(machine))
        observation_add_warning(seen, "The guest's customization failed, so it may not have the "
                                      "addresses that were meant for it.");
}

/* Routes */

static bool is_on_link(const ToolsNic *nic, const Address *gateway)
{
    for (guint i = 0; i < nic->addresses->len; i++) {
        const Address *address = &g_array_index(nic->addresses, SeenAddress, i).address;
        if (address->prefix != PREFIX_UNKNOWN && network_contains(address, gateway))
            return true;
    }
    return false;
}

/* The device's number is Tools' own, and nothing promises that guest.net keeps that order. So the
 * gateway's subnet decides where it can. */
static const ToolsNic *nic_of_route(const Machine *machine, const DefaultRoute *route)
{
    const bool is_listed = route->device >= 0 && (guint)route->device < machine->nics->len;
    const ToolsNic *numbered = is_listed ? nic_at(machine, route->device) : NULL;

    if (!route->has_gateway || address_is_link_local(&route->gateway) ||
        (numbered && is_on_link(numbered, &route->gateway)))
        return numbered;

    for (guint i = 0; i < machine->nics->len; i++) {
        if (is_on_link(nic_at(machine, i), &route->gateway))
            return nic_at(machine, i);
    }
    return numbered;
}

static void observe_routes(const Machine *machine, Observation *seen)
{
    for (guint i = 0; i < machine->routes->len; i++) {
        const DefaultRoute *route = &g_array_index(machine->routes, DefaultRoute, i);
        const ToolsNic *nic = nic_of_route(machine, route);
        const Mac *mac = nic ? mac_of(machine, nic) : NULL;
        if (mac)
            observation_add_gateway(seen, route->family, NULL, mac);
    }
}

/* Looks */

static GError *find_obstacle(const Machine *machine, Topic topic)
{
    GError *error = NULL;

    if (machine->refusal)
        return g_error_copy(machine->refusal);
    if (!machine_check_limits(machine, &error))
        return error;
    if (!machine_is_connected(machine))
        return g_error_new(PASSING_ERROR, REASON_UNREACHABLE,
                           "vSphere calls the VM \"%.40s\", so what it knows of it may be old. "
                           "Check the VM's host and datastore.",
                           machine->connection_state);
    if (machine_state(machine) == VM_STATE_UNKNOWN)
        return g_error_new(REASON_ERROR, REASON_BAD_REPLY, "vSphere gave the VM no power state.");
    if (machine->cards->len > MAX_CARDS || machine->routes->len > MAX_DEFAULT_ROUTES)
        return g_error_new(REASON_ERROR, REASON_BAD_REPLY,
                           "The VM is over the limit of %d NICs or %d default routes.", MAX_CARDS,
                           MAX_DEFAULT_ROUTES);

    if (topic == TOPIC_MACHINE || machine_is_reporting(machine))
        return NULL;
    if (machine_state(machine) != VM_STATE_RUNNING)
        return g_error_new(REASON_ERROR, REASON_NOT_RUNNING, "The VM is not running.");
    return g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                       "VMware Tools is not running. Check that it (or open-vm-tools) is installed "
                       "in the guest, and started.");
}

Observation *observe(const Machine *machine, Topic topic, GError **error)
{
    GError *obstacle = find_obstacle(machine, topic);
    if (obstacle) {
        g_propagate_error(error, obstacle);
        return NULL;
    }

    g_autoptr(Observation) seen = observation_new();
    if (topic == TOPIC_MACHINE)
        observe_machine(machine, seen);
    else if (topic == TOPIC_AGENT)
        observe_addresses(machine, seen);
    else
        observe_routes(machine, seen);
    return observation_check_limits(seen, error) ? g_steal_pointer(&seen) : NULL;
}
