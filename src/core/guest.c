/* The guest's network as the evidence shows it. */
#include "core/guest.h"

#include "core/rank.h"
#include "core/sources.h"

#include <fnmatch.h>
#include <string.h>

#define HEX4 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"

static const char docker_bridge_name[] = "br-" HEX4 HEX4 HEX4;
static const char *const virtual_names[] = {
    docker_bridge_name,
    "docker*",
    "veth*",
    "cni*",
    "flannel*",
    "cali*",
    "cilium*",
    "lxc*",
    "lxd*",
    "incusbr*",
    "virbr*",
    "podman*",
    "kube-*",
    "nodelocaldns",
    "vxlan*",
    "genev*",
    "ovs-*",
    "ovn-*",
    "weave",
    "dummy*",
    "tun*",
    "tap*",
    "wg*",
    "zt*",
    "tailscale*",
    "vEthernet (*",
};

/* An alias is judged as the interface that it belongs to. */
static const GuestInterface *device_of(const GuestInterface *interface)
{
    return interface->parent ? interface->parent : interface;
}

bool interface_looks_virtual(const GuestInterface *interface)
{
    const char *name = device_of(interface)->name;

    for (size_t i = 0; name && i < G_N_ELEMENTS(virtual_names); i++) {
        if (name[0] == virtual_names[i][0] && fnmatch(virtual_names[i], name, 0) == 0)
            return true;
    }
    return false;
}

void address_advance(GuestAddress *address, Fate fate)
{
    address->fate = MAX(address->fate, fate);
}

static bool is_candidate(const GuestAddress *address)
{
    return address->fate > FATE_NO_GATEWAY;
}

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

/* Loopback and tunnels have a zero MAC, which joins them to nothing. */
static const Mac *device_mac(const GuestInterface *interface)
{
    const GuestInterface *device = device_of(interface);
    return device->has_mac && !mac_is_zero(&device->mac) ? &device->mac : NULL;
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
        const Mac *mac = device_mac(interface);
        if (!mac)
            continue;
        if (!g_tree_lookup(guest->by_mac, mac))
            g_tree_insert(guest->by_mac, (Mac *)mac, g_ptr_array_new());
        g_ptr_array_add(g_tree_lookup(guest->by_mac, mac), interface);
    }
}

/* Gateways */

static bool gateway_serves(const Gateway *gateway, const GuestInterface *interface, GTree *by_name)
{
    const GuestInterface *via =
        gateway->interface ? g_tree_lookup(by_name, gateway->interface) : NULL;
    if (via && device_of(via) == device_of(interface))
        return true;

    const Mac *mac = device_mac(interface);
    const Mac *gateway_mac = via ? device_mac(via) : &gateway->mac;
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
            if (is_candidate(address) && !(address->address.family == FAMILY_IPV4 ? ipv4 : ipv6))
                address->fate = FATE_NO_GATEWAY;
        }
    }
}

/* Groups */

void group_free(void *data)
{
    Group *group = data;
    g_clear_pointer(&group->declared, g_array_unref);
    g_ptr_array_unref(group->interfaces);
    g_ptr_array_unref(group->candidates);
    g_free(group);
}

static int compare_candidates(const void *first, const void *second, void *data)
{
    const GuestAddress *a = *(GuestAddress *const *)first;
    const GuestAddress *b = *(GuestAddress *const *)second;
    const Group *group = data;

    return rank_compare(&a->address, &b->address, group->has_mac ? &group->mac : NULL,
                        group->declared);
}

static void gather_candidates(Group *group, const GuestInterface *interface, GTree *seen)
{
    for (guint i = 0; i < interface->addresses->len; i++) {
        GuestAddress *address = interface_address(interface, i);
        group->has_usable |= (int)address->fate >= FIRST_USABLE_FATE;
        if (!is_candidate(address))
            continue;

        if (g_tree_lookup(seen, &address->address)) {
            address_advance(address, FATE_REPEATED);
        } else {
            g_tree_insert(seen, &address->address, address);
            g_ptr_array_add(group->candidates, address);
        }
    }
}

/* Takes over interfaces, and copies the rest from like. */
static Group *group_new(const Group *like, GPtrArray *interfaces)
{
    Group *group = g_memdup2(like, sizeof *like);
    group->declared = like->declared ? g_array_ref(like->declared) : NULL;
    group->interfaces = interfaces;
    group->candidates = g_ptr_array_new();
    group->has_usable = false;

    g_autoptr(GTree) seen = g_tree_new(address_compare);
    for (guint i = 0; i < interfaces->len; i++)
        gather_candidates(group, interfaces->pdata[i], seen);

    /* The sort is stable, so ties stay as reported. */
    g_ptr_array_sort_with_data(group->candidates, compare_candidates, group);
    for (guint i = 0; i < group->candidates->len; i++) {
        GuestAddress *address = group->candidates->pdata[i];
        if (address->rank == NO_RANK)
            address->rank = (int)i;
    }
    return group;
}

/* A group of interfaces that share the first one's MAC, and so its NIC if it is on one. */
static Group *group_of(const Guest *guest, GPtrArray *interfaces)
{
    const GuestInterface *first = interfaces->pdata[0];
    const Group *nic = guest_nic(guest, first->nic);
    const Group stray = {
        .index = NO_NIC,
        .has_mac = device_mac(first) != NULL,
        .mac = device_of(first)->mac,
    };
    return group_new(nic ? nic : &stray, interfaces);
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
            g_strcmp0(device_of(interface)->name, name) == 0)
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

static bool all_look_virtual(const GPtrArray *interfaces)
{
    for (guint i = 0; i < interfaces->len; i++) {
        if (!interface_looks_virtual(interfaces->pdata[i]))
            return false;
    }
    return true;
}

static void infer_nics(Guest *guest)
{
    for (guint i = 0; i < guest->interfaces->len; i++) {
        const GuestInterface *interface = guest->interfaces->pdata[i];
        const Mac *mac = device_mac(interface);
        const GPtrArray *sharing = mac ? g_tree_lookup(guest->by_mac, mac) : NULL;
        if (sharing && sharing->pdata[0] == interface && !all_look_virtual(sharing))
            add_next_nic(guest, mac);
    }
}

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

static void decide_which_nics_count(Guest *guest)
{
    bool has_other_kind = false;
    for (guint i = 0; i < guest->nics->len; i++) {
        const Group *nic = guest->nics->pdata[i];
        has_other_kind |= nic->reach != REACH_USER_NAT;
    }

    for (guint i = 0; i < guest->nics->len; i++) {
        Group *nic = guest->nics->pdata[i];
        Fate fate = FATE_NOT_SELECTED;
        if (nic->link_down)
            fate = FATE_LINK_DOWN;
        else if (nic->reach == REACH_USER_NAT && has_other_kind)
            fate = FATE_BEHIND_USER_NAT;

        nic->counts = fate == FATE_NOT_SELECTED;
        for (guint j = 0; j < nic->candidates->len; j++)
            address_advance(nic->candidates->pdata[j], fate);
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
