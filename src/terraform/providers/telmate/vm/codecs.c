/* Conversions between Terraform's values and Proxmox's texts. */
#include "terraform/providers/telmate/vm/codecs.h"

#include "hypervisors/proxmox/api/property.h"
#include "util/mac.h"
#include "util/reason.h"
#include "util/text.h"

#include <string.h>

#define WORD_BREAKS " \t\r\n,;"

/* Gives the parts between the separators, trimmed, and leaves out the blank ones. */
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

static TfValue *decode_string(const char *text)
{
    return tf_value_new_string(text ?: "");
}

static char *encode_words(const TfValue *value)
{
    g_auto(GStrv) words = split(tf_get_string(value, NULL), WORD_BREAKS);

    return g_strjoinv(" ", words);
}

const AttributeCodec codec_words = { encode_words, decode_string };

bool codec_same_words(const TfValue *prior, const TfValue *other)
{
    return encode_alike(encode_words, prior, other);
}

/* By default Proxmox sorts tags and drops repeats, ignoring case, so this does the same. */
static char *encode_tags(const TfValue *value)
{
    g_auto(GStrv) words = split(tf_get_string(value, NULL), WORD_BREAKS);
    g_autoptr(StringMap) sorted = string_map_new();
    GString *tags = g_string_new(NULL);

    for (char **word = words; *word; word++) {
        g_autofree char *lower = g_ascii_strdown(*word, -1);

        string_map_set(sorted, lower, *word);
    }
    FOR_EACH_NODE(node, sorted)
    g_string_append_printf(tags, "%s%s", tags->len ? ";" : "", (char *)g_tree_node_value(node));
    return g_string_free(tags, FALSE);
}

const AttributeCodec codec_tag_string = { encode_tags, decode_string };

bool codec_same_word_set(const TfValue *prior, const TfValue *other)
{
    g_autofree char *first = encode_tags(prior);
    g_autofree char *second = encode_tags(other);

    return g_ascii_strcasecmp(first, second) == 0;
}

/* Proxmox wants SSH keys percent-encoded once more than the request's other parameters. */
static char *encode_keys(const TfValue *value)
{
    g_auto(GStrv) keys = split(tf_get_string(value, NULL), "\r\n");
    g_autofree char *lines = g_strjoinv("\n", keys);

    return g_uri_escape_string(lines, NULL, FALSE);
}

static TfValue *decode_key_string(const char *text)
{
    g_autofree char *keys = g_uri_unescape_string(text, NULL);

    return tf_value_new_string(keys ?: "");
}

const AttributeCodec codec_key_string = { encode_keys, decode_key_string };

bool codec_same_keys(const TfValue *prior, const TfValue *other)
{
    return encode_alike(encode_keys, prior, other);
}

static char *encode_description(const TfValue *value)
{
    GString *text = g_string_new(tf_get_string(value, NULL));

    g_string_replace(text, "\r\n", "\n", 0);
    return g_strstrip(g_string_free(text, FALSE));
}

const AttributeCodec codec_description = { encode_description, decode_string };

bool codec_same_description(const TfValue *prior, const TfValue *other)
{
    return encode_alike(encode_description, prior, other);
}

static char *encode_discard(const TfValue *value)
{
    return g_strdup(tf_get_bool(value, NULL) ? "on" : "ignore");
}

static TfValue *decode_discard(const char *text)
{
    return tf_value_new_bool(g_strcmp0(text, "on") == 0);
}

const AttributeCodec codec_discard = { encode_discard, decode_discard };

static char *encode_switch(const TfValue *value)
{
    return g_strdup(tf_get_int(value, NULL) ? "1" : "0");
}

static TfValue *decode_switch(const char *text)
{
    return tf_value_new_int(proxmox_boolean(text, false));
}

const AttributeCodec codec_switch = { encode_switch, decode_switch };

static char *encode_size(const TfValue *value)
{
    const int64_t bytes = size_parse(tf_get_string(value, NULL), GIB);

    return bytes > 0 ? size_print(bytes) : NULL;
}

static TfValue *decode_size(const char *text)
{
    const int64_t bytes = size_parse(text, 1);
    g_autofree char *size = bytes >= 0 ? size_print(bytes) : NULL;

    return tf_value_new_string(size ?: "");
}

const AttributeCodec codec_size = { encode_size, decode_size };

bool codec_same_size(const TfValue *prior, const TfValue *other)
{
    return encode_alike(encode_size, prior, other);
}

static char *encode_mac(const TfValue *value)
{
    Mac mac;

    if (!mac_parse(tf_get_string(value, NULL) ?: "", &mac))
        return NULL;
    return g_ascii_strup(mac_text(&mac).text, -1);
}

static TfValue *decode_lower(const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text ?: "", -1);

    return tf_value_new_string(lower);
}

const AttributeCodec codec_lower_mac = { encode_mac, decode_lower };

bool codec_same_mac(const TfValue *prior, const TfValue *other)
{
    return tf_is_empty(other, NULL) || encode_alike(encode_mac, prior, other);
}

bool codec_same_unless_positive(const TfValue *prior, const TfValue *other)
{
    return tf_get_int(other, NULL) <= 0;
}

static char *sort_properties(const TfValue *value)
{
    g_autoptr(StringMap) options = string_map_new();

    string_map_set(options, "any", tf_get_string(value, NULL) ?: "");

    g_autoptr(StringMap) properties = option_properties(options, "any");

    return option_print("any", properties);
}

bool codec_same_properties(const TfValue *prior, const TfValue *other)
{
    return encode_alike(sort_properties, prior, other);
}

static bool refuse(const TfValue *value, const char *expected, GError **error)
{
    g_set_error(error, USAGE_ERROR, 0, "\"%s\" is not %s", tf_get_string(value, NULL), expected);
    return false;
}

bool codec_validate_slot(const TfValue *value, GError **error)
{
    const char *slot = tf_get_nonempty(value, NULL);

    return !slot || option_is_slot(slot) ||
           refuse(value, "a slot: ide0-3, sata0-5, scsi0-30 or virtio0-15", error);
}

bool codec_validate_size(const TfValue *value, GError **error)
{
    return size_parse(tf_get_string(value, NULL), GIB) > 0 ||
           refuse(value, "a size, such as 32G or 512M", error);
}

bool codec_validate_mac(const TfValue *value, GError **error)
{
    const char *text = tf_get_nonempty(value, NULL);
    Mac mac;

    return !text || mac_parse(text, &mac) || refuse(value, "a MAC address", error);
}

bool codec_validate_volume(const TfValue *value, GError **error)
{
    const char *volume = tf_get_nonempty(value, NULL);

    return !volume || g_regex_match_simple("^[A-Za-z][\\w.-]*:.+\\z", volume, 0, 0) ||
           refuse(value, "a volume, such as local:iso/debian.img", error);
}
