/* Turns the guest agent's list of interfaces into an observation. */
#include "core/agent-reply.h"

#include "util/reason.h"
#include "util/text.h"

enum {
    QUOTED_CHARACTERS = 200
};

static void read_address(Interface *interface, json_object *entry)
{
    const char *text = json_member_string(entry, "ip-address");
    Address address;
    if (!text || !address_parse(text, &address))
        return;

    address_set_prefix(&address, json_member_int(entry, "prefix", address.prefix));
    interface_add_address(interface, &address, VALIDITY_CURRENT);
}

/* json-c ends a string at an escaped NUL, which would let "eth0\u0000x" pass for eth0. */
static char *read_name(json_object *entry)
{
    json_object *name = json_member(entry, "name", json_type_string);
    if (!name)
        return NULL;
    return g_utf8_make_valid(json_object_get_string(name), json_object_get_string_len(name));
}

static void read_interface(Observation *observation, json_object *entry)
{
    const char *hardware_address = json_member_string(entry, "hardware-address");
    Mac mac;
    const bool has_mac = hardware_address && mac_parse(hardware_address, &mac);
    g_autofree char *name = read_name(entry);
    Interface *interface = observation_add_interface(observation, name, has_mac ? &mac : NULL);

    json_object *addresses = json_member(entry, "ip-addresses", json_type_array);
    for (size_t i = 0; addresses && i < json_object_array_length(addresses); i++)
        read_address(interface, json_object_array_get_idx(addresses, i));
}

static void refuse(const char *problem, json_object *value, GError **error)
{
    const int flags = JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    g_autofree char *excerpt =
        text_excerpt(json_object_to_json_string_ext(value, flags), QUOTED_CHARACTERS);
    g_set_error(error, REASON_ERROR, REASON_BAD_REPLY, "%s: %s.", problem, excerpt);
}

Observation *agent_reply_read_interfaces(json_object *list, GError **error)
{
    if (!json_object_is_type(list, json_type_array)) {
        refuse("The reply is not a list of interfaces", list, error);
        return NULL;
    }

    g_autoptr(Observation) observation = observation_new();
    for (size_t i = 0; i < json_object_array_length(list); i++) {
        json_object *entry = json_object_array_get_idx(list, i);
        if (!json_object_is_type(entry, json_type_object)) {
            g_autofree char *problem =
                g_strdup_printf("Entry %zu of the reply is not an interface", i + 1);
            refuse(problem, entry, error);
            return NULL;
        }
        read_interface(observation, entry);
    }
    if (!observation_check_limits(observation, error))
        return NULL;
    return g_steal_pointer(&observation);
}

static json_object *unwrap(json_object *value, const char *key)
{
    json_object *inner = NULL;
    return json_object_object_get_ex(value, key, &inner) && inner ? inner : value;
}

static bool has_foreign_key(json_object *entry)
{
    static const char *const keys[] = { "name", "hardware-address", "ip-addresses", "statistics" };
    int n_known = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        n_known += json_object_object_get_ex(entry, keys[i], NULL);
    return json_object_object_length(entry) > n_known;
}

/* Detects a list that some other program made, such as `ip -j addr` with its "addr_info". It would
 * otherwise pass for a guest with no address. Returns an entry with unexpected members, provided
 * that no entry has an address where an agent puts one; and otherwise NULL. */
static json_object *find_entry_of_another_shape(json_object *list)
{
    json_object *foreign = NULL;

    for (size_t i = 0; i < json_object_array_length(list); i++) {
        json_object *entry = json_object_array_get_idx(list, i);
        json_object *addresses = json_member(entry, "ip-addresses", json_type_array);
        const size_t n_addresses = addresses ? json_object_array_length(addresses) : 0;

        for (size_t j = 0; j < n_addresses; j++) {
            if (json_member_string(json_object_array_get_idx(addresses, j), "ip-address"))
                return NULL;
        }
        const bool has_no_list = !addresses && json_object_object_get(entry, "ip-addresses");
        if (!foreign && (n_addresses > 0 || has_no_list || has_foreign_key(entry)))
            foreign = entry;
    }
    return foreign;
}

static Observation *read_saved(const void *data, size_t size, GError **error)
{
    g_autoptr(json_object) reply = json_read(data, size, error);
    if (!reply)
        return NULL;

    json_object *content = unwrap(unwrap(unwrap(reply, "data"), "result"), "return");
    json_object *saved_error = unwrap(unwrap(content, "error"), "message");
    if (saved_error != content) {
        refuse("The reply is an error", unwrap(saved_error, "desc"), error);
        return NULL;
    }

    g_autoptr(Observation) observation = agent_reply_read_interfaces(content, error);
    json_object *foreign = observation ? find_entry_of_another_shape(content) : NULL;
    if (foreign) {
        refuse("The reply is not a guest agent's list of interfaces", foreign, error);
        return NULL;
    }
    return g_steal_pointer(&observation);
}

Observation *agent_reply_read_saved(const void *data, size_t size, GError **error)
{
    g_autoptr(GError) problem = NULL;
    Observation *observation = read_saved(data, size, &problem);

    if (!observation)
        g_set_error(error, problem->domain, problem->code,
                    "%s Save what the guest agent answers to `virsh qemu-agent-command VM "
                    "'{\"execute\":\"guest-network-get-interfaces\"}'` or to `qm guest cmd VMID "
                    "network-get-interfaces`.",
                    problem->message);
    return observation;
}
