/* Builds the picture of the guest's network: it links aliases to their devices, marks the addresses
 * that have a lease or a gateway, and assigns the interfaces to NICs. */
#include "core/guest.h"

#include "core/nic-guess.h"
#include "core/sources.h"

#include <string.h>

/* Interfaces */

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static GTree *index_by_name(const Guest *guest)
{
    GTree *by_name = g_tree_new(compare_names);

    for (guint i = 0; i < guest->interfaces->len; i++) {
        GuestInterface *interface = guest->interfaces->pdata[i];
        if (interface->name && !g_tree_lookup(by_name, interface->name))
            g_tree_insert(by_name, interface->name, interface);
    }
    return by_name;
}

static void link_aliases(Guest *guest, GTree *by_name)
{
    for (guint i = 0; i < guest->interfaces->len; i++) {
        GuestInterface *interface = guest->interfaces->pdata[i];
        const char *colon = interface->name ? strchr(interface->name, ':') : NULL;
        if (colon) {
            g_autofree char *device = g_strndup(interface->name, colon - interface->name);
            interface->parent = g_tree_lookup(by_name, device);
        }
    }
}

static int compare_mac_keys(const void *a, const void *b, void *data)
{
    return mac_compare(a, b);
}

static void index_by_mac(Guest *guest)
{
    guest->by_mac =
        g_tree_new_full(compare_mac_keys, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);

    for (guint i = 0; i < guest->interfaces->len; i++) {
        GuestInterface *interface = guest->interfaces->pdata[i];
        const Mac *mac = interface_device_mac(interface);
        if (!mac)
            continue;
        if (!g_tree_lookup(guest->by_mac, mac))
            g_tree_insert(guest->by_mac, (Mac *)mac, g_ptr_array_new());
        g_ptr_array_add(g_tree_lookup(guest->by_mac, mac), interface);
    }
}

/* Leases */

static void mark_leased_addresses(const GPtrArray *interfaces, const Interface *leases)
{
    g_autoptr(GTree) leased = g_tree_new(address_compare);

    for (guint i = 0; i < leases->addresses->len; i++) {
        SeenAddress *lease = &g_array_index(leases->addresses, SeenAddress, i);
        if (lease->validity != VALIDITY_SUPERSEDED)
            g_tree_insert(leased, &lease->address, lease);
    }
    for (guint i = 0; i < interfaces->len; i++) {
        const GuestInterface *interface = interfaces->pdata[i];
        for (guint j = 0; j < interface->addresses->len; j++) {
            GuestAddress *address = interface_address(interface, j);
            address->leased |= g_tree_lookup(leased, &address->address) != NULL;
        }
    }
}

static void mark_leased(const Guest *guest, const Observation *leases)
{
    for (guint i = 0; leases && i < leases->interfaces->len; i++) {
        const Interface *of_one_mac = leases->interfaces->pdata[i];
        const GPtrArray *interfaces = g_tree_lookup(guest->by_mac, &of_one_mac->mac);
        if (interfaces)
            mark_leased_addresses(interfaces, of_one_mac);
    }
}

/* Gateways */

/* A route serves its own interface, that interface's aliases, and all others with the same MAC. */
static bool gateway_serves(const Gateway *gateway, const GuestInterface *interface, GTree *by_name)
{
    const GuestInterface *via =
        gateway->interface ? g_tree_lookup(by_name, gateway->interface) : NULL;
    if (via && interface_device(via) == interface_device(interface))
        return true;

    const Mac *mac = interface_device_mac(interface);
    const Mac *gateway_mac = via ? interface_device_mac(via) : &gateway->mac;
    return mac && gateway_mac && mac_equal(mac, gateway_mac);
}

static bool has_gateway(const Observation *routes, const GuestInterface *interface, Family family,
                        GTree *by_name)
{
    for (guint i = 0; routes && i < routes->gateways->len; i++) {
        const Gateway *gateway = routes->gateways->pdata[i];
        if (gateway->family == family && gateway_serves(gateway, interface, by_name))
            return true;
    }
    return false;
}

static void require_gateways(Guest *guest, const Observation *routes, GTree *by_name)
{
    for (guint i = 0; i < guest->interfaces->len; i++) {
        const GuestInterface *interface = guest->interfaces->pdata[i];
        const bool ipv4 = has_gateway(routes, interface, FAMILY_IPV4, by_name);
        const bool ipv6 = has_gateway(routes, interface, FAMILY_IPV6, by_name);

        for (guint j = 0; j < interface->addresses->len; j++) {
            GuestAddress *address = interface_address(interface, j);
            if (address_is_candidate(address) &&
                !(address->address.family == FAMILY_IPV4 ? ipv4 : ipv6))
                address->outcome = OUTCOME_NO_GATEWAY;
        }
    }
}

/* Groups */

/* Makes a group of interfaces that all have the first one's MAC, and takes over the list. */
static Group *group_of(const Guest *guest, GPtrArray *interfaces)
{
    const GuestInterface *first = interfaces->pdata[0];
    const Group *nic = guest_nic(guest, first->nic);
    const Group no_nic = {
        .index = NO_NIC,
        .has_mac = interface_device_mac(first) != NULL,
        .mac = interface_device(first)->mac,
    };
    return group_new(nic ? nic : &no_nic, interfaces);
}

Group *guest_group_by_mac(const Guest *guest, const Mac *mac)
{
    GPtrArray *interfaces = g_tree_lookup(guest->by_mac, mac);
    return interfaces ? group_of(guest, g_ptr_array_ref(interfaces)) : NULL;
}

Group *guest_group_by_name(const Guest *guest, const char *name)
{
    g_autoptr(GPtrArray) interfaces = g_ptr_array_new();

    for (guint i = 0; i < guest->interfaces->len; i++) {
        GuestInterface *interface = guest->interfaces->pdata[i];
        if (g_strcmp0(interface->name, name) == 0 ||
            g_strcmp0(interface_device(interface)->name, name) == 0)
            g_ptr_array_add(interfaces, interface);
    }
    return interfaces->len ? group_of(guest, g_steal_pointer(&interfaces)) : NULL;
}

Group *guest_group_of_interface(const Guest *guest, GuestInterface *interface)
{
    GPtrArray *interfaces = g_ptr_array_new();
    g_ptr_array_add(interfaces, interface);
    return group_of(guest, interfaces);
}

/* NICs */

const Group *guest_nic(const Guest *guest, int index)
{
    for (guint i = 0; index != NO_NIC && i < guest->nics->len; i++) {
        const Group *nic = guest->nics->pdata[i];
        if (nic->index == index)
            return nic;
    }
    return NULL;
}

/* With no hypervisor to ask, user-mode NAT is recognized by the address that it gives by
 * default. */
Reach guest_reach(const Guest *guest, const GuestAddress *address)
{
    static const Address qemu_default = { FAMILY_IPV4, PREFIX_UNKNOWN, { 10, 0, 2, 15 } };

    if (!guest->has_hypervisor)
        return address_equal(&address->address, &qemu_default) ? REACH_USER_NAT : REACH_DIRECT;

    const Group *nic = guest_nic(guest, address->interface->nic);
    return nic ? nic->reach : REACH_DIRECT;
}

static void add_nic(Guest *guest, const Nic *nic)
{
    const Group like = {
        .index = nic->index,
        .has_mac = true,
        .mac = nic->mac,
        .link_down = nic->link_down,
        .reach = nic->reach,
        .declared = nic->declared,
        .forwards = nic->forwards,
    };
    GPtrArray *known = g_tree_lookup(guest->by_mac, &nic->mac);
    GPtrArray *interfaces = known ? g_ptr_array_ref(known) : g_ptr_array_new();

    for (guint i = 0; i < interfaces->len; i++) {
        GuestInterface *interface = interfaces->pdata[i];
        if (interface->nic == NO_NIC)
            interface->nic = nic->index;
    }
    g_ptr_array_add(guest->nics, group_new(&like, interfaces));
}

static void add_next_nic(Guest *guest, const Mac *mac)
{
    add_nic(guest, &(Nic){ .index = (int)guest->nics->len, .mac = *mac });
}

static void infer_nics(Guest *guest)
{
    g_autoptr(GPtrArray) macs = nic_guess_macs(guest->interfaces, guest->by_mac);

    for (guint i = 0; i < macs->len; i++)
        add_next_nic(guest, macs->pdata[i]);
}

/* The hypervisor's list of NICs is preferred, then the user's. With neither, the NICs are
 * guessed. */
static void list_nics(Guest *guest, const Observation *machine, const GArray *macs)
{
    for (guint i = 0; machine && i < machine->nics->len; i++)
        add_nic(guest, machine->nics->pdata[i]);

    guest->has_hypervisor = guest->nics->len > 0;
    if (!guest->has_hypervisor) {
        for (guint i = 0; i < macs->len; i++)
            add_next_nic(guest, &g_array_index(macs, Mac, i));
    }

    guest->nics_are_listed = guest->nics->len > 0;
    if (!guest->nics_are_listed)
        infer_nics(guest);
}

/* The selectors "any" and "all" leave out a NIC whose link is down. They also leave out one behind
 * user-mode NAT, which cannot be reached from outside, unless the VM has no other kind. */
static void decide_which_nics_count(Guest *guest)
{
    bool has_other_kind = false;
    for (guint i = 0; i < guest->nics->len; i++) {
        const Group *nic = guest->nics->pdata[i];
        has_other_kind |= nic->reach != REACH_USER_NAT;
    }

    for (guint i = 0; i < guest->nics->len; i++) {
        Group *nic = guest->nics->pdata[i];
        AddressOutcome outcome = OUTCOME_NOT_SELECTED;
        if (nic->link_down)
            outcome = OUTCOME_LINK_DOWN;
        else if (nic->reach == REACH_USER_NAT && has_other_kind)
            outcome = OUTCOME_BEHIND_USER_NAT;

        nic->counts = outcome == OUTCOME_NOT_SELECTED;
        for (guint j = 0; j < nic->candidates->len; j++)
            address_advance(nic->candidates->pdata[j], outcome);
    }
}

Guest *guest_new(const Criteria *criteria, const Evidence *evidence)
{
    Guest *guest = g_new0(Guest, 1);
    guest->interfaces = sources_combine(criteria, evidence);
    guest->nics = g_ptr_array_new_with_free_func(group_free);

    g_autoptr(GTree) by_name = index_by_name(guest);
    link_aliases(guest, by_name);
    index_by_mac(guest);
    mark_leased(guest, evidence->looks[TOPIC_LEASE].seen);
    if (criteria->routable)
        require_gateways(guest, evidence->looks[TOPIC_ROUTES].seen, by_name);

    list_nics(guest, evidence->looks[TOPIC_MACHINE].seen, criteria->macs);
    decide_which_nics_count(guest);
    return guest;
}

void guest_free(Guest *guest)
{
    g_ptr_array_unref(guest->nics);
    g_tree_unref(guest->by_mac);
    g_ptr_array_unref(guest->interfaces);
    g_free(guest);
}
