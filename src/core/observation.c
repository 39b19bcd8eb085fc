/* Builds and compares observations. */
#include "core/observation.h"

#include "util/input-limits.h"
#include "util/reason.h"

#include <string.h>

static void nic_free(void *data)
{
    Nic *nic = data;
    g_array_unref(nic->declared);
    g_array_unref(nic->forwards);
    g_free(nic);
}

static void interface_free(void *data)
{
    Interface *interface = data;
    g_free(interface->name);
    g_array_unref(interface->addresses);
    g_free(interface);
}

static void gateway_free(void *data)
{
    Gateway *gateway = data;
    g_free(gateway->interface);
    g_free(gateway);
}

static void observation_clear(void *data)
{
    Observation *observation = data;
    g_ptr_array_unref(observation->nics);
    g_free(observation->jump_host);
    g_free(observation->boot_id);
    g_strfreev(observation->host_keys);
    g_ptr_array_unref(observation->interfaces);
    g_ptr_array_unref(observation->gateways);
    g_ptr_array_unref(observation->warnings);
    g_ptr_array_unref(observation->notes);
}

Observation *observation_new(void)
{
    Observation *observation = g_atomic_rc_box_new0(Observation);
    observation->nics = g_ptr_array_new_with_free_func(nic_free);
    observation->interfaces = g_ptr_array_new_with_free_func(interface_free);
    observation->gateways = g_ptr_array_new_with_free_func(gateway_free);
    observation->warnings = g_ptr_array_new_with_free_func(g_free);
    observation->notes = g_ptr_array_new_with_free_func(g_free);
    return observation;
}

Observation *observation_ref(Observation *observation)
{
    return g_atomic_rc_box_acquire(observation);
}

void observation_unref(void *observation)
{
    g_atomic_rc_box_release_full(observation, observation_clear);
}

Nic *observation_add_nic(Observation *observation, int index, const Mac *mac)
{
    Nic *nic = g_new0(Nic, 1);
    nic->index = index;
    nic->mac = *mac;
    nic->declared = g_array_new(false, false, sizeof(Address));
    nic->forwards = g_array_new(false, false, sizeof(PortForward));

    guint position = observation->nics->len;
    while (position > 0 && ((Nic *)observation->nics->pdata[position - 1])->index > index)
        position--;
    g_ptr_array_insert(observation->nics, (gint)position, nic);
    return nic;
}

Interface *observation_add_interface(Observation *observation, const char *name, const Mac *mac)
{
    Interface *interface = g_new0(Interface, 1);
    interface->name = name ? g_utf8_make_valid(name, -1) : NULL;
    interface->has_mac = mac != NULL;
    if (mac)
        interface->mac = *mac;
    interface->addresses = g_array_new(false, false, sizeof(SeenAddress));
    g_ptr_array_add(observation->interfaces, interface);
    return interface;
}

void interface_add_address(Interface *interface, const Address *address, AddressValidity validity)
{
    const SeenAddress seen = { *address, validity };
    g_array_append_val(interface->addresses, seen);
}

void observation_add_gateway(Observation *observation, Family family, const char *interface,
                             const Mac *mac)
{
    Gateway *gateway = g_new0(Gateway, 1);
    gateway->family = family;
    gateway->interface = interface ? g_utf8_make_valid(interface, -1) : NULL;
    if (mac)
        gateway->mac = *mac;
    g_ptr_array_add(observation->gateways, gateway);
}

void observation_add_warning(Observation *observation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(observation->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void observation_add_note(Observation *observation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(observation->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static bool refuse_count(int limit, const char *things, GError **error)
{
    g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                "The reply lists more than the limit of %d,%03d %s.", limit / 1000, limit % 1000,
                things);
    return false;
}

bool observation_check_limits(const Observation *observation, GError **error)
{
    if (observation->interfaces->len > MAX_INTERFACES)
        return refuse_count(MAX_INTERFACES, "interfaces", error);

    size_t n_addresses = 0;
    for (guint i = 0; i < observation->interfaces->len; i++) {
        const Interface *interface = observation->interfaces->pdata[i];
        n_addresses += interface->addresses->len;
    }
    if (n_addresses > MAX_ADDRESSES)
        return refuse_count(MAX_ADDRESSES, "addresses", error);
    return true;
}

/* Address, SeenAddress and PortForward have no padding, so arrays of them can be compared as
 * bytes. */
G_STATIC_ASSERT(sizeof(SeenAddress) == sizeof(Family) + sizeof(int) + 16 + sizeof(AddressValidity));

static bool values_equal(GArray *a, GArray *b)
{
    const size_t size = (size_t)a->len * g_array_get_element_size(a);
    return a->len == b->len && (size == 0 || memcmp(a->data, b->data, size) == 0);
}

bool lists_equal(const GPtrArray *a, const GPtrArray *b, GEqualFunc items_equal)
{
    if (a->len != b->len)
        return false;
    for (guint i = 0; i < a->len; i++) {
        if (!items_equal(a->pdata[i], b->pdata[i]))
            return false;
    }
    return true;
}

static gboolean nics_equal(const void *first, const void *second)
{
    const Nic *a = first;
    const Nic *b = second;
    return a->index == b->index && mac_equal(&a->mac, &b->mac) && a->link_down == b->link_down &&
           a->reach == b->reach && values_equal(a->declared, b->declared) &&
           values_equal(a->forwards, b->forwards);
}

static gboolean interfaces_equal(const void *first, const void *second)
{
    const Interface *a = first;
    const Interface *b = second;
    return g_strcmp0(a->name, b->name) == 0 && a->has_mac == b->has_mac &&
           mac_equal(&a->mac, &b->mac) && values_equal(a->addresses, b->addresses);
}

static gboolean gateways_equal(const void *first, const void *second)
{
    const Gateway *a = first;
    const Gateway *b = second;
    return a->family == b->family && g_strcmp0(a->interface, b->interface) == 0 &&
           mac_equal(&a->mac, &b->mac);
}

bool string_lists_equal(char *const *a, char *const *b)
{
    return a && b ? g_strv_equal((const char *const *)a, (const char *const *)b) : a == b;
}

bool observation_equal(const Observation *a, const Observation *b)
{
    return a->state == b->state && a->announces_reboots == b->announces_reboots &&
           g_strcmp0(a->jump_host, b->jump_host) == 0 && g_strcmp0(a->boot_id, b->boot_id) == 0 &&
           string_lists_equal(a->host_keys, b->host_keys) &&
           lists_equal(a->nics, b->nics, nics_equal) &&
           lists_equal(a->interfaces, b->interfaces, interfaces_equal) &&
           lists_equal(a->gateways, b->gateways, gateways_equal) &&
           lists_equal(a->warnings, b->warnings, g_str_equal) &&
           lists_equal(a->notes, b->notes, g_str_equal);
}

static AddressValidity without_freshness(AddressValidity validity)
{
    return validity == VALIDITY_CURRENT ? VALIDITY_PRESUMED : validity;
}

static gboolean have_same_addresses(const void *first, const void *second)
{
    const Interface *a = first;
    const Interface *b = second;

    if (a->addresses->len != b->addresses->len)
        return false;
    for (guint i = 0; i < a->addresses->len; i++) {
        const SeenAddress *one = &g_array_index(a->addresses, SeenAddress, i);
        const SeenAddress *other = &g_array_index(b->addresses, SeenAddress, i);
        if (!address_equal(&one->address, &other->address) ||
            without_freshness(one->validity) != without_freshness(other->validity))
            return false;
    }
    return true;
}

bool observation_has_same_addresses(const Observation *a, const Observation *b)
{
    return lists_equal(a->interfaces, b->interfaces, have_same_addresses);
}

const char *topic_name(Topic topic)
{
    static const char *const names[N_TOPICS] = {
        [TOPIC_MACHINE] = "machine",
        [TOPIC_AGENT] = "agent",
        [TOPIC_WIRE] = "wire",
        [TOPIC_LEASE] = "lease",
        [TOPIC_NEIGHBOUR] = "neighbour",
        [TOPIC_ROUTES] = "routes",
        [TOPIC_CLOUD_INIT] = "cloud-init",
        [TOPIC_BOOT_ID] = "boot-id",
        [TOPIC_KEY_RENEWAL] = "key-renewal",
        [TOPIC_HOST_KEYS] = "host-keys",
    };
    return names[topic];
}

const char *vm_state_name(VmState state)
{
    static const char *const names[] = {
        [VM_STATE_RUNNING] = "running",
        [VM_STATE_PAUSED] = "paused",
        [VM_STATE_OFF] = "off",
    };
    return names[state];
}
