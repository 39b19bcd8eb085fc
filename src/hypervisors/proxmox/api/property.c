/* Proxmox's property strings. They have no quoting, so no value holds a comma. */
#include "hypervisors/proxmox/api/property.h"

#include "util/mac.h"

#include <string.h>

enum {
    MAX_KEY_NUMBER = 255
};

int proxmox_key_number(const char *key, const char *prefix)
{
    guint64 number = 0;

    if (!g_str_has_prefix(key, prefix))
        return -1;

    /* GLib passes over leading zeros and vertical tabs, which would give a second net5. */
    const char *digits = key + strlen(prefix);
    if (!g_ascii_isdigit(digits[0]) || (digits[0] == '0' && digits[1]))
        return -1;
    if (!g_ascii_string_to_unsigned(digits, 10, 0, MAX_KEY_NUMBER, &number, NULL))
        return -1;
    return (int)number;
}

GHashTable *proxmox_properties_parse(const char *text, const char *default_key)
{
    GHashTable *properties = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) parts = g_strsplit(text ? text : "", ",", -1);

    for (size_t i = 0; parts[i]; i++) {
        const char *part = g_strstrip(parts[i]);
        const char *equals = strchr(part, '=');

        if (equals)
            g_hash_table_insert(properties, g_strndup(part, equals - part), g_strdup(equals + 1));
        else if (*part && default_key)
            g_hash_table_insert(properties, g_strdup(default_key), g_strdup(part));
    }
    return properties;
}

bool proxmox_boolean(const char *text, bool fallback)
{
    static const char *const yes[] = { "1", "on", "yes", "true", NULL };
    static const char *const no[] = { "0", "off", "no", "false", NULL };

    g_autofree char *word = g_ascii_strdown(text ? text : "", -1);
    return g_strv_contains(yes, word) || (fallback && !g_strv_contains(no, word));
}

/* In "virtio=MAC" the model is the key. Looking for the MAC finds it without a list of all
 * models. */
static const char *find_model_key(GHashTable *properties)
{
    GHashTableIter iterator;
    void *key = NULL;
    void *value = NULL;

    g_hash_table_iter_init(&iterator, properties);
    while (g_hash_table_iter_next(&iterator, &key, &value)) {
        Mac mac;
        if (!g_str_equal(key, "bridge") && mac_parse(value, &mac))
            return key;
    }
    return NULL;
}

GHashTable *proxmox_nic_parse(const char *text)
{
    GHashTable *properties = proxmox_properties_parse(text, "model");
    if (g_hash_table_contains(properties, "macaddr"))
        return properties;

    const bool of_container = g_hash_table_contains(properties, "hwaddr");
    const char *key = of_container ? "hwaddr" : find_model_key(properties);
    if (!key)
        return properties;

    g_hash_table_insert(properties, g_strdup("macaddr"),
                        g_strdup(g_hash_table_lookup(properties, key)));
    if (!of_container) {
        g_hash_table_insert(properties, g_strdup("model"), g_strdup(key));
        g_hash_table_remove(properties, key);
    }
    return properties;
}

bool proxmox_agent_is_enabled(const char *text)
{
    g_autoptr(GHashTable) properties = proxmox_properties_parse(text, "enabled");
    return proxmox_boolean(g_hash_table_lookup(properties, "enabled"), false);
}
