/* Taking a VM's options apart, and putting them together again. */
#include "terraform/providers/telmate/vm/vm-options.h"

#include "hypervisors/proxmox/api/property.h"

#include <string.h>

int option_compare(const void *a, const void *b, void *unused)
{
    return strverscmp(a, b);
}

StringMap *string_map_new(void)
{
    return g_tree_new_full(option_compare, NULL, g_free, g_free);
}

const char *string_map_get(const StringMap *map, const char *name)
{
    return map ? g_tree_lookup((GTree *)map, name) : NULL;
}

void string_map_set(StringMap *map, const char *name, const char *text)
{
    if (text)
        g_tree_replace(map, g_strdup(name), g_strdup(text));
    else
        g_tree_remove(map, name);
}

const DriveBus drive_buses[] = {
    { "ide", 4 }, { "sata", 6 }, { "scsi", 31 }, { "virtio", 16 }, { 0 }
};

bool option_is_slot(const char *option)
{
    for (const DriveBus *bus = drive_buses; bus->name; bus++) {
        const int number = proxmox_key_number(option, bus->name);

        if (number >= 0)
            return number < bus->slots;
    }
    return false;
}

bool option_is_drive(const char *option)
{
    return option_is_slot(option) || g_str_equal(option, "efidisk0") ||
           g_str_equal(option, "tpmstate0");
}

bool option_is_cloud_init(const char *option)
{
    static const char *const names[] = {
        "cicustom",   "cipassword",   "citype",  "ciupgrade", "ciuser",
        "nameserver", "searchdomain", "sshkeys", NULL,
    };

    return g_strv_contains(names, option) || proxmox_key_number(option, "ipconfig") >= 0;
}

/* Gives the property whose name Proxmox lets an option leave out, as "1" means "enabled=1" in
 * agent. */
static const char *main_property(const char *option)
{
    static const char *const mains[][2] = {
        { "agent", "enabled" },  { "boot", "legacy" },   { "cpu", "cputype" },
        { "memory", "current" }, { "startup", "order" }, { "vga", "type" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(mains); i++) {
        if (g_str_equal(option, mains[i][0]))
            return mains[i][1];
    }
    if (option_is_drive(option) || proxmox_key_number(option, "unused") >= 0)
        return "file";
    if (proxmox_key_number(option, "usb") >= 0)
        return "host";
    return NULL;
}

static const char *drive_kind(const char *volume, const char *media)
{
    if (g_regex_match_simple("[:/]vm-\\d+-cloudinit(\\.\\w+)?$|:cloudinit$", volume, 0, 0))
        return KIND_CLOUD_INIT;
    return g_strcmp0(media, "cdrom") == 0 ? KIND_CDROM : KIND_DISK;
}

/* Only a storage that holds files has formats other than raw, and there the file's suffix tells. */
static const char *volume_format(const char *volume)
{
    if (g_str_has_suffix(volume, ".qcow2"))
        return "qcow2";
    return g_str_has_suffix(volume, ".vmdk") ? "vmdk" : "raw";
}

static void derive_drive_parts(StringMap *drive)
{
    g_autofree char *volume =
        g_strdup(string_map_get(drive, "file") ?: string_map_get(drive, "volume") ?: "");
    const char *colon = volume[0] == '/' ? NULL : strchr(volume, ':');
    g_autofree char *storage = g_strndup(volume, colon ? colon - volume : 0);

    string_map_set(drive, "volume", NULL);
    string_map_set(drive, "file", volume);
    string_map_set(drive, DRIVE_KIND, drive_kind(volume, string_map_get(drive, "media")));
    string_map_set(drive, DRIVE_VOLUME, volume);
    string_map_set(drive, DRIVE_STORAGE, storage);
    string_map_set(drive, DRIVE_PATH, colon ? colon + 1 : volume);
    string_map_set(drive, DRIVE_FORMAT, string_map_get(drive, "format") ?: volume_format(volume));
    string_map_set(drive, DRIVE_SIZE, string_map_get(drive, "size"));
}

StringMap *option_properties(const StringMap *options, const char *option)
{
    const char *text = string_map_get(options, option);

    if (!text)
        return NULL;

    g_autoptr(GHashTable) parsed = proxmox_key_number(option, "net") >= 0
                                       ? proxmox_nic_parse(text)
                                       : proxmox_properties_parse(text, main_property(option));
    StringMap *properties = string_map_new();
    GHashTableIter iterator;
    void *name;
    void *value;

    g_hash_table_iter_init(&iterator, parsed);
    while (g_hash_table_iter_next(&iterator, &name, &value))
        string_map_set(properties, name, value);
    if (g_strcmp0(main_property(option), "file") == 0)
        derive_drive_parts(properties);
    return properties;
}

char *option_get(const StringMap *options, const char *option, const char *property)
{
    if (g_str_equal(property, WHOLE))
        return g_strdup(string_map_get(options, option));

    g_autoptr(StringMap) properties = option_properties(options, option);

    return g_strdup(string_map_get(properties, property));
}

char *option_print(const char *option, const StringMap *properties)
{
    const char *first = proxmox_key_number(option, "net") >= 0 ? "model" : main_property(option);
    const char *first_value = first ? string_map_get(properties, first) : NULL;
    GString *text = g_string_new(NULL);

    /* Proxmox itself writes "order=" in startup, so the text compares equal when it is read
     * back. */
    if (first_value && (strchr(first_value, '=') || g_str_equal(first, "order")))
        g_string_append_printf(text, "%s=", first);
    g_string_append(text, first_value ?: "");

    FOR_EACH_NODE(node, properties)
    {
        const char *name = g_tree_node_key(node);

        if (name[0] != '@' && g_strcmp0(name, first) != 0) {
            g_string_append_printf(text, "%s%s=%s", text->len ? "," : "", name,
                                   (const char *)g_tree_node_value(node));
        }
    }
    return g_string_free(text, text->len == 0);
}

bool drive_is(const StringMap *options, const char *option, const char *kind)
{
    g_autofree char *actual =
        option_is_drive(option) ? option_get(options, option, DRIVE_KIND) : NULL;

    return g_strcmp0(actual, kind) == 0;
}

const char *drive_find_cloud_init(const StringMap *options)
{
    FOR_EACH_NODE(node, options)
    {
        if (drive_is(options, g_tree_node_key(node), KIND_CLOUD_INIT))
            return g_tree_node_key(node);
    }
    return NULL;
}

static const char size_units[] = "KMGT";

int64_t size_parse(const char *text, int64_t bare_unit)
{
    if (!text || !g_regex_match_simple("^\\d+(\\.\\d+)?[KMGT]?\\z", text, 0, 0))
        return -1;

    char *suffix;
    const double number = g_ascii_strtod(text, &suffix);
    const int64_t unit =
        *suffix ? INT64_C(1024) << (10 * (strchr(size_units, *suffix) - size_units)) : bare_unit;
    const double bytes = number * (double)unit;

    return bytes < 0x1p62 ? (int64_t)bytes : -1;
}

char *size_print(int64_t bytes)
{
    size_t steps = 0;

    while (bytes && bytes % 1024 == 0 && steps < strlen(size_units)) {
        bytes /= 1024;
        steps++;
    }
    return g_strdup_printf("%" G_GINT64_FORMAT "%.1s", bytes, steps ? &size_units[steps - 1] : "");
}
