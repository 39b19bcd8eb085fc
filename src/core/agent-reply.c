/* The guest agent's answer to guest-network-get-interfaces, as an observation. */
#include "core/agent-reply.h"

#include "core/reason.h"
#include "core/text.h"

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
    interface_add_address(interface, &address, STANDING_CURRENT);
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

Observation *agent_reply_read_saved(const void *data, size_t size, GError **error)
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
    return agent_reply_read_interfaces(content, error);
}
