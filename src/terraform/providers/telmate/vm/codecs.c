/* Conversions between Terraform's values and Proxmox's texts. */
#include "terraform/providers/telmate/vm/codecs.h"

#include "hypervisors/proxmox/api/property.h"
#include "util/mac.h"
#include "util/reason.h"
#include "util/text.h"

#include <string.h>

#define WORD_BREAKS " \t\r\n,;"

/* A string as it is, or the strings of a list joined. */
static char *join(const TfValue *value, const char *separator)
{
    if (tf_value_kind(value) == TF_STRING)
        return g_strdup(tf_get_string(value, NULL));

    g_auto(GStrv) items = tf_get_strv(value, NULL);

    return g_strjoinv(separator, items);
}

/* The parts that are not blank, trimmed. */
static GStrv split(const char *text, const char *separators)
{
    g_auto(GStrv) parts = g_strsplit_set(text ?: "", separators, -1);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();

    for (char **part = parts; *part; part++) {
        g_autofree char *trimmed = text_trimmed(*part);

        if (*trimmed)
            g_strv_builder_add(kept, trimmed);
    }
    return g_strv_builder_end(kept);
}

static bool encode_alike(char *(*encode)(const TfValue *), const TfValue *a, const TfValue *b)
{
    g_autofree char *first = encode(a);
    g_autofree char *second = encode(b);

    return g_strcmp0(first, second) == 0;
}

static TfValue *decode_string(const char *text, const TfValue *stored)
{
    return tf_value_new_string(text ?: "");
}

static char *encode_words(const TfValue *value)
{
    g_autofree char *joined = join(value, " ");
    g_auto(GStrv) words = split(joined, WORD_BREAKS);

    return g_strjoinv(" ", words);
}

const Codec codec_words = { encode_words, decode_string };

bool same_words(const TfValue *stored, const TfValue *other)
{
    return encode_alike(encode_words, stored, other);
}

/* Sorted and each once, whatever its case: so Proxmox keeps them, unless told otherwise. */
static char *encode_tags(const TfValue *value)
{
    g_autofree char *joined = join(value, ";");
    g_auto(GStrv) words = split(joined, WORD_BREAKS);
    g_autoptr(Texts) sorted = texts_new();
    GString *tags = g_string_new(NULL);

    for (char **word = words; *word; word++) {
        g_autofree char *lower = g_ascii_strdown(*word, -1);

        texts_set(sorted, lower, *word);
    }
    FOR_EACH_NODE(node, sorted)
    g_string_append_printf(tags, "%s%s", tags->len ? ";" : "", (char *)g_tree_node_value(node));
    return g_string_free(tags, FALSE);
}

const Codec codec_tag_string = { encode_tags, decode_string };

bool same_word_set(const TfValue *stored, const TfValue *other)
{
    g_autofree char *first = encode_tags(stored);
    g_autofree char *second = encode_tags(other);

    return g_ascii_strcasecmp(first, second) == 0;
}

/* Proxmox wants the keys percent-encoded, apart from the encoding of the request. */
static char *encode_keys(const TfValue *value)
{
    g_autofree char *joined = join(value, "\n");
    g_auto(GStrv) keys = split(joined, "\r\n");
    g_autofree char *lines = g_strjoinv("\n", keys);

    return g_uri_escape_string(lines, NULL, FALSE);
}

static TfValue *decode_key_string(const char *text, const TfValue *stored)
{
    g_autofree char *keys = g_uri_unescape_string(text, NULL);

    return tf_value_new_string(keys ?: "");
}

const Codec codec_key_string = { encode_keys, decode_key_string };

bool same_keys(const TfValue *stored, const TfValue *other)
{
    return encode_alike(encode_keys, stored, other);
}

static char *encode_description(const TfValue *value)
{
    GString *text = g_string_new(tf_get_string(value, NULL));

    g_string_replace(text, "\r\n", "\n", 0);
    return g_strstrip(g_string_free(text, FALSE));
}

const Codec codec_description = { encode_description, decode_string };

bool same_description(const TfValue *stored, const TfValue *other)
{
    return encode_alike(encode_description, stored, other);
}

static char *encode_discard(const TfValue *value)
{
    return g_strdup(tf_get_bool(value, NULL) ? "on" : "ignore");
}

static TfValue *decode_discard(const char *text, const TfValue *stored)
{
    return tf_value_new_bool(g_strcmp0(text, "on") == 0);
}

const Codec codec_discard = { encode_discard, decode_discard };

static char *encode_switch(const TfValue *value)
{
    return g_strdup(tf_get_int(value, NULL) ? "1" : "0");
}

static TfValue *decode_switch(const char *text, const TfValue *stored)
{
    return tf_value_new_int(proxmox_boolean(text, false));
}

const Codec codec_switch = { encode_switch, decode_switch };

static char *encode_size(const TfValue *value)
{
    const int64_t bytes = size_parse(tf_get_string(value, NULL), GIB);

    return bytes > 0 ? size_print(bytes) : NULL;
}

static TfValue *decode_size(const char *text, const TfValue *stored)
{
    const int64_t bytes = size_parse(text, 1);
    g_autofree char *size = bytes >= 0 ? size_print(bytes) : NULL;

    return tf_value_new_string(size ?: "");
}

const Codec codec_size = { encode_size, decode_size };

bool same_size(const TfValue *stored, const TfValue *other)
{
    return encode_alike(encode_size, stored, other);
}

static char *encode_mac(const TfValue *value)
{
    Mac mac;

    if (!mac_parse(tf_get_string(value, NULL) ?: "", &mac))
        return NULL;
    return g_ascii_strup(mac_text(&mac).text, -1);
}

static TfValue *decode_lower(const char *text, const TfValue *stored)
{
    g_autofree char *lower = g_ascii_strdown(text ?: "", -1);

    return tf_value_new_string(lower);
}

const Codec codec_lower_mac = { encode_mac, decode_lower };

bool codec_same_mac(const TfValue *stored, const TfValue *other)
{
    return tf_is_empty(other, NULL) || encode_alike(encode_mac, stored, other);
}

bool same_unless_positive(const TfValue *stored, const TfValue *other)
{
    return tf_get_int(other, NULL) <= 0;
}

static char *sort_properties(const TfValue *value)
{
    g_autoptr(Texts) options = texts_new();

    texts_set(options, "any", tf_get_string(value, NULL) ?: "");

    g_autoptr(Texts) properties = option_properties(options, "any");

    return option_print("any", properties);
}

bool same_properties(const TfValue *stored, const TfValue *other)
{
    return encode_alike(sort_properties, stored, other);
}

static bool refuse(const TfValue *value, const char *expected, GError **error)
{
    g_set_error(error, USAGE_ERROR, 0, "\"%s\" is not %s", tf_get_string(value, NULL), expected);
    return false;
}

bool validate_slot(const TfValue *value, GError **error)
{
    const char *slot = tf_get_nonempty(value, NULL);

    return !slot || option_is_slot(slot) ||
           refuse(value, "a slot: ide0-3, sata0-5, scsi0-30 or virtio0-15", error);
}

bool validate_size(const TfValue *value, GError **error)
{
    return size_parse(tf_get_string(value, NULL), GIB) > 0 ||
           refuse(value, "a size, such as 32G or 512M", error);
}

bool validate_mac(const TfValue *value, GError **error)
{
    const char *text = tf_get_nonempty(value, NULL);
    Mac mac;

    return !text || mac_parse(text, &mac) || refuse(value, "a MAC address", error);
}

bool validate_volume(const TfValue *value, GError **error)
{
    const char *volume = tf_get_nonempty(value, NULL);

    return !volume || g_regex_match_simple("^[A-Za-z][\\w.-]*:.+\\z", volume, 0, 0) ||
           refuse(value, "a volume, such as local:iso/debian.img", error);
}
