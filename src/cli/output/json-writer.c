/* Writes JSON that is safe to show on a terminal. We do not use json-c for this, because it
 * leaves C1 control characters and direction overrides unescaped, and would first build a tree
 * of up to 100,000 addresses. */
#include "cli/output/json-writer.h"

#include <string.h>

static bool needs_escape(gunichar character)
{
    const GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

static void append_character(GString *out, gunichar character)
{
    if (character == '"' || character == '\\') {
        g_string_append_c(out, '\\');
        g_string_append_c(out, (char)character);
    } else if (character == '\n') {
        g_string_append(out, "\\n");
    } else if (needs_escape(character)) {
        g_autofree gunichar2 *units = g_ucs4_to_utf16(&character, 1, NULL, NULL, NULL);
        for (const gunichar2 *unit = units; *unit; unit++)
            g_string_append_printf(out, "\\u%04x", *unit);
    } else {
        g_string_append_unichar(out, character);
    }
}

static void append_quoted(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        if (g_ascii_isprint(*c) && *c != '"' && *c != '\\')
            g_string_append_c(out, *c);
        else
            append_character(out, g_utf8_get_char(c));
    }
    g_string_append_c(out, '"');
}

static void start_value(GString *out, const char *key)
{
    const bool follows_a_value = out->len > 0 && !strchr("{[\n", out->str[out->len - 1]);
    if (follows_a_value)
        g_string_append(out, ", ");
    if (key) {
        append_quoted(out, key);
        g_string_append(out, ": ");
    }
}

void json_writer_open(GString *out, const char *key, char bracket)
{
    start_value(out, key);
    g_string_append_c(out, bracket);
}

void json_writer_close(GString *out, char bracket)
{
    g_string_append_c(out, bracket);
}

void json_writer_add_string(GString *out, const char *key, const char *value)
{
    start_value(out, key);
    if (value)
        append_quoted(out, value);
    else
        g_string_append(out, "null");
}

/* The library gives -1 for a number that it does not know, and that is written as null. */
static void add_number(GString *out, const char *key, int value)
{
    char digits[sizeof "2147483647"] = "null";
    if (value >= 0)
        g_snprintf(digits, sizeof digits, "%d", value);
    start_value(out, key);
    g_string_append(out, digits);
}

static void add_boolean(GString *out, const char *key, bool value)
{
    start_value(out, key);
    g_string_append(out, value ? "true" : "false");
}

static void add_address_members(GString *out, const GuestipAddress *address)
{
    json_writer_add_string(out, "address", guestip_address_get_text(address));
    add_number(out, "prefix", guestip_address_get_prefix(address));
}

static void add_match(GString *out, const GuestipAddress *address)
{
    const GuestipInterface *interface = guestip_address_get_interface(address);

    json_writer_open(out, NULL, '{');
    add_number(out, "nic", guestip_interface_get_nic(interface));
    json_writer_add_string(out, "interface", guestip_interface_get_name(interface));
    json_writer_add_string(out, "mac", guestip_interface_get_mac(interface));
    add_address_members(out, address);
    json_writer_close(out, '}');
}

static void add_interface(GString *out, const GuestipInterface *interface)
{
    json_writer_open(out, NULL, '{');
    json_writer_add_string(out, "name", guestip_interface_get_name(interface));
    json_writer_add_string(out, "mac", guestip_interface_get_mac(interface));
    add_number(out, "nic", guestip_interface_get_nic(interface));

    json_writer_open(out, "addresses", '[');
    for (size_t i = 0; i < guestip_interface_get_n_addresses(interface); i++) {
        json_writer_open(out, NULL, '{');
        add_address_members(out, guestip_interface_get_address(interface, i));
        json_writer_close(out, '}');
    }
    json_writer_close(out, ']');
    json_writer_close(out, '}');
}

void json_writer_append_result(GString *out, const GuestipResult *result)
{
    json_writer_open(out, NULL, '{');
    json_writer_add_string(out, "vm", guestip_result_get_name(result));
    json_writer_add_string(out, "status", guestip_status_name(guestip_result_get_status(result)));
    json_writer_add_string(out, "reason", guestip_result_get_reason(result));
    json_writer_add_string(out, "message", guestip_result_get_message(result));

    json_writer_open(out, "warnings", '[');
    for (size_t i = 0; i < guestip_result_get_n_warnings(result); i++)
        json_writer_add_string(out, NULL, guestip_result_get_warning(result, i));
    json_writer_close(out, ']');

    json_writer_add_string(out, "address", guestip_result_get_address(result));
    json_writer_open(out, "addresses", '[');
    for (size_t i = 0; i < guestip_result_get_n_matches(result); i++)
        json_writer_add_string(out, NULL,
                               guestip_address_get_text(guestip_result_get_match(result, i)));
    json_writer_close(out, ']');
    json_writer_add_string(out, "source", guestip_result_get_source(result));
    add_boolean(out, "confirmed", guestip_result_is_confirmed(result));
    json_writer_add_string(out, "second_best", guestip_result_get_second_best(result));

    json_writer_open(out, "matches", '[');
    for (size_t i = 0; i < guestip_result_get_n_matches(result); i++)
        add_match(out, guestip_result_get_match(result, i));
    json_writer_close(out, ']');

    json_writer_open(out, "interfaces", '[');
    for (size_t i = 0; i < guestip_result_get_n_interfaces(result); i++)
        add_interface(out, guestip_result_get_interface(result, i));
    json_writer_close(out, ']');
    json_writer_close(out, '}');
}
