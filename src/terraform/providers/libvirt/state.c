/* Small things that most resources do with their values. */
#include "terraform/providers/libvirt/state.h"

#include "util/address.h"
#include "util/mac.h"
#include "util/reason.h"

#include <zlib.h>

bool import_by_id(TfCall *call, GError **error)
{
    tf_set_string(call->state, "id", call->import_id);
    return true;
}

bool import_by_uuid(TfCall *call, GError **error)
{
    if (!g_uuid_string_is_valid(call->import_id))
        return tf_error(call, NULL, "Not a UUID", "A %s is imported by its UUID, not by \"%s\".",
                        call->resource->name, call->import_id);

    g_autofree char *uuid = g_ascii_strdown(call->import_id, -1);
    tf_set_string(call->state, "id", uuid);
    return true;
}

bool is_being_imported(const TfCall *call)
{
    return call->prior && !tf_get_nonempty(call->prior, "name");
}

static bool is_blank(const TfValue *value)
{
    return tf_is_unknown(value, NULL) || tf_is_null(value, NULL) ||
           (tf_value_kind(value) == TF_STRING && tf_is_empty(value, NULL));
}

void merge_seen(TfValue *stored, const TfValue *seen, bool only_blanks)
{
    for (size_t i = 0; i < tf_count(seen, NULL); i++) {
        const char *name = tf_key(seen, NULL, i);

        if (!only_blanks || is_blank(tf_get(stored, name)))
            copy_at(stored, seen, name);
    }
}

void copy_at(TfValue *to, const TfValue *from, const char *path)
{
    tf_set(to, path, tf_value_copy(tf_get(from, path)));
}

void set_checksum_id(TfCall *call, const char *text)
{
    g_autofree char *id = g_strdup_printf("%lu", crc32_z(0, (const Bytef *)text, strlen(text)));

    tf_set_string(call->state, "id", id);
}

bool validate_address(const TfValue *value, GError **error)
{
    const char *text = tf_get_nonempty(value, NULL);

    if (!text || g_hostname_is_ip_address(text))
        return true;
    g_set_error(error, USAGE_ERROR, 0, "\"%s\" is not an IP address without a prefix.", text);
    return false;
}

bool validate_port_text(const TfValue *value, GError **error)
{
    const char *text = tf_get_nonempty(value, NULL);

    if (!text || g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT16, NULL, NULL))
        return true;
    g_set_error(error, USAGE_ERROR, 0, "\"%s\" is not a number from 0 to 65535.", text);
    return false;
}

bool same_address(const char *a, const char *b)
{
    Address first;
    Address second;

    return a && b && address_parse(a, &first) && address_parse(b, &second) &&
           address_equal(&first, &second);
}

bool equivalent_address(const TfValue *stored, const TfValue *other)
{
    return same_address(tf_get_string(stored, NULL), tf_get_string(other, NULL));
}

bool same_mac(const char *a, const char *b)
{
    Mac first;
    Mac second;

    return a && b && mac_parse(a, &first) && mac_parse(b, &second) && mac_equal(&first, &second);
}

char *mac_in_upper_case(const char *text)
{
    Mac mac;

    return text && mac_parse(text, &mac) ? g_ascii_strup(mac_text(&mac).text, -1) : NULL;
}
