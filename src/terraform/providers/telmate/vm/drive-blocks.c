/* Converts between a VM's drives and its `disk` or `disks` blocks. */
#include "terraform/providers/telmate/vm/drive-blocks.h"

#include "hypervisors/proxmox/api/property.h"
#include "terraform/providers/telmate/vm/codecs.h"
#include "terraform/providers/telmate/vm/drive-schema.h"

#include <string.h>

/* Proxmox treats a device of the node as any other disk, but Telmate's schema has a block for
 * it. */
#define FORM_PASSTHROUGH "passthrough"

static const char *const forms[] = { KIND_DISK, FORM_PASSTHROUGH, KIND_CDROM, KIND_CLOUD_INIT };

/* What one drive's block declares. file_attribute names the attribute for a device of the node,
 * which is `disk_file` in a `disk` block and `file` inside `disks`. */
typedef struct {
    const char *slot;
    const char *form; /* one of forms, or KIND_IGNORED */
    const char *file_attribute;
} Drive;

static void describe_drive(const Conversion *conversion, const Drive *drive, const TfValue *block,
                           const char *path)
{
    const bool is_passthrough = g_str_equal(drive->form, FORM_PASSTHROUGH);
    const char *slot = drive->slot;
    TfCall *call = conversion->call;

    if (!mapping_add_drive(conversion, slot, is_passthrough ? KIND_DISK : drive->form, path))
        return;

    if (g_str_equal(drive->form, KIND_DISK)) {
        mapping_to_patch(conversion, telmate_volume_attributes, block, path, slot);
        mapping_to_patch(conversion, telmate_disk_options, block, path, slot);
    } else if (is_passthrough) {
        mapping_set(conversion, slot, DRIVE_VOLUME, tf_get_nonempty(block, drive->file_attribute),
                    tf_path(call, "%s.%s", path, drive->file_attribute));
        mapping_to_patch(conversion, telmate_disk_options, block, path, slot);
    } else if (g_str_equal(drive->form, KIND_CDROM)) {
        mapping_set(conversion, slot, DRIVE_VOLUME,
                   tf_get_bool(block, "passthrough") ? "cdrom" : tf_get_nonempty(block, "iso") ?: "none",
                   tf_path(call, "%s.iso", path));
    } else if (g_str_equal(drive->form, KIND_CLOUD_INIT)) {
        mapping_set(conversion, slot, DRIVE_STORAGE, tf_get_nonempty(block, "storage"),
                    tf_path(call, "%s.storage", path));
        mapping_set(conversion, slot, DRIVE_FORMAT, "raw", path);
    }
}

/* Reads a `disk` block. While its type is unknown it counts as ignored, so that nothing is
 * planned. */
static Drive listed_drive(const TfValue *block)
{
    const char *type = tf_is_unknown(block, "type") ? KIND_IGNORED
                                                    : tf_get_nonempty(block, "type") ?: KIND_DISK;
    const bool is_passthrough = g_str_equal(type, KIND_DISK) && tf_get_bool(block, "passthrough");

    return (Drive){ tf_get_nonempty(block, "slot"), is_passthrough ? FORM_PASSTHROUGH : type,
                    "disk_file" };
}

static char *slot_path(const DriveBus *bus, int number)
{
    return g_strdup_printf("disks.0.%s.0.%s%d.0", bus->name, bus->name, number);
}

static void describe_slot(const Conversion *conversion, const TfValue *value, const DriveBus *bus,
                          int number)
{
    g_autofree char *slot = g_strdup_printf("%s%d", bus->name, number);
    g_autofree char *path = slot_path(bus, number);
    const TfValue *block = tf_get(value, path);

    if (tf_is_unknown(block, NULL)) {
        describe_drive(conversion, &(Drive){ slot, .form = KIND_IGNORED }, block, "disks");
        return;
    }
    if (tf_get_bool(block, "ignore"))
        describe_drive(conversion, &(Drive){ slot, .form = KIND_IGNORED }, block, path);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (tf_count(block, forms[i]) > 0) {
            describe_drive(conversion, &(Drive){ slot, forms[i], "file" },
                           tf_item(block, forms[i], 0),
                           tf_path(conversion->call, "%s.%s.0", path, forms[i]));
        }
    }
}

void drive_blocks_to_patch(const Conversion *conversion, const TfValue *value)
{
    for (size_t i = 0; i < tf_count(value, "disk"); i++) {
        const TfValue *block = tf_item(value, "disk", i);
        const Drive drive = listed_drive(block);

        if (drive.slot)
            describe_drive(conversion, &drive, block, tf_path(conversion->call, "disk.%zu", i));
    }
    for (const DriveBus *bus = drive_buses; bus->name && tf_count(value, "disks") > 0; bus++) {
        for (int number = 0; number < bus->slots; number++)
            describe_slot(conversion, value, bus, number);
    }
}

static void require(TfCall *call, const TfValue *block, const char *attribute)
{
    if (tf_is_known(block, attribute) && tf_is_empty(block, attribute)) {
        tf_error(call, tf_path_in(call, block, NULL), "Missing argument",
                 "This kind of drive needs %s.", attribute);
    }
}

/* A `disk` block has the attributes of every kind of drive, and modules often set them all. So one
 * that does not suit the kind is only a warning. */
static void warn_of_unused_sources(TfCall *call, const TfValue *block, const char *form)
{
    static const char *const sources[][2] = {
        { "iso", KIND_CDROM },
        { "disk_file", FORM_PASSTHROUGH },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(sources) && !g_str_equal(form, KIND_IGNORED); i++) {
        if (tf_get_nonempty(block, sources[i][0]) && !g_str_equal(form, sources[i][1])) {
            tf_warning(call, tf_path_in(call, block, sources[i][0]), "The setting has no effect",
                       "Only a %s drive takes %s.", sources[i][1], sources[i][0]);
        }
    }
}

bool drive_blocks_validate(TfCall *call)
{
    for (size_t i = 0; i < tf_count(call->config, "disk"); i++) {
        const TfValue *block = tf_item(call->config, "disk", i);
        const char *form = listed_drive(block).form;

        if (tf_is_unknown(block, "passthrough"))
            continue;
        warn_of_unused_sources(call, block, form);
        mapping_warn_of_unsupported(call, telmate_disk_options, block,
                                    tf_get_nonempty(block, "slot"));
        if (g_str_equal(form, KIND_DISK))
            require(call, block, "size");
        if (g_str_equal(form, KIND_DISK) || g_str_equal(form, KIND_CLOUD_INIT))
            require(call, block, "storage");
        if (g_str_equal(form, FORM_PASSTHROUGH))
            require(call, block, "disk_file");
    }
    return !tf_failed(call);
}

/* Gives the number that the pattern's group captures in a volume's path, or -1 if it does not
 * match. */
static int64_t find_number(const char *pattern, const char *path)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, path, 0, 0);

    return g_strv_length(parts) > 1 ? g_ascii_strtoll(parts[1], NULL, 10) : -1;
}

static const char *form_of(const StringMap *properties)
{
    const char *kind = string_map_get(properties, DRIVE_KIND);

    if (g_str_equal(kind, KIND_DISK) && !*string_map_get(properties, DRIVE_STORAGE))
        return FORM_PASSTHROUGH;
    return kind;
}

static void read_drive(const Conversion *conversion, const Drive *drive,
                       const StringMap *properties, TfValue *block)
{
    const char *volume = string_map_get(properties, DRIVE_VOLUME);

    if (g_str_equal(drive->form, KIND_DISK)) {
        mapping_read(conversion, telmate_volume_attributes, block, drive->slot);
        mapping_read(conversion, telmate_disk_options, block, drive->slot);
        tf_set_int(block, "id", find_number("-disk-(\\d+)[^/]*$", volume));
        tf_set_int(block, "linked_disk_id", find_number("base-\\d+-disk-(\\d+)[^/]*/", volume));
    } else if (g_str_equal(drive->form, FORM_PASSTHROUGH)) {
        mapping_read(conversion, telmate_disk_options, block, drive->slot);
        tf_set_string(block, drive->file_attribute, volume);
        tf_set(block, "size", codec_size.decode(string_map_get(properties, DRIVE_SIZE)));
    } else if (g_str_equal(drive->form, KIND_CDROM)) {
        tf_set_bool(block, "passthrough", g_str_equal(volume, "cdrom"));
        tf_set_string(block, "iso", strchr(volume, ':') ? volume : "");
    } else {
        tf_set_string(block, "storage", string_map_get(properties, DRIVE_STORAGE));
    }
}

/* Only the slots that have a block are read, so drives that others attach are left alone. */
static void read_listed(const Conversion *conversion, TfValue *state)
{
    TfValue *blocks = tf_value_new_list();

    for (size_t i = 0; i < tf_count(state, "disk"); i++) {
        const TfValue *old = tf_item(state, "disk", i);
        Drive drive = listed_drive(old);
        g_autoptr(StringMap) properties = option_properties(conversion->options, drive.slot ?: "");

        if (g_str_equal(drive.form, KIND_IGNORED)) {
            tf_append(blocks, NULL, tf_value_copy(old));
        } else if (properties) {
            TfValue *block = tf_append(blocks, NULL, tf_value_copy(old));

            drive.form = form_of(properties);
            tf_set_string(block, "type", string_map_get(properties, DRIVE_KIND));
            tf_set_bool(block, "passthrough", g_str_equal(drive.form, FORM_PASSTHROUGH));
            read_drive(conversion, &drive, properties, block);
        }
    }
    tf_set(state, "disk", blocks);
}

static void read_slot(const Conversion *conversion, TfValue *state, const DriveBus *bus, int number)
{
    g_autofree char *slot = g_strdup_printf("%s%d", bus->name, number);
    g_autofree char *path = slot_path(bus, number);
    g_autoptr(StringMap) properties = option_properties(conversion->options, slot);
    const TfValue *old = tf_get(state, path);

    if (tf_get_bool(old, "ignore") || (!old && !properties))
        return;

    TfValue *fresh = tf_value_new_object();

    if (properties) {
        const Drive drive = { slot, form_of(properties), "file" };
        TfValue *block = tf_value_copy(tf_item(old, drive.form, 0)) ?: tf_value_new_object();

        read_drive(conversion, &drive, properties, tf_append(fresh, drive.form, block));
    }
    tf_set(state, path, fresh);
}

static void read_unused(const Conversion *conversion, TfValue *state)
{
    tf_set(state, "unused_disk", tf_value_new_list());
    tf_set_int(state, "linked_vmid", 0);
    FOR_EACH_NODE(node, conversion->options)
    {
        const char *option = g_tree_node_key(node);
        const int number = proxmox_key_number(option, "unused");
        const int64_t base = option_is_slot(option)
                                 ? find_number("base-(\\d+)-disk-[^/,]*/", g_tree_node_value(node))
                                 : -1;

        if (base > 0)
            tf_set_int(state, "linked_vmid", base);
        if (number < 0)
            continue;

        g_autoptr(StringMap) properties = option_properties(conversion->options, option);
        TfValue *disk = tf_append(state, "unused_disk", tf_value_new_object());

        tf_set_int(disk, "slot", number);
        tf_set_string(disk, "storage", string_map_get(properties, DRIVE_STORAGE));
        tf_set_string(disk, "file", string_map_get(properties, DRIVE_PATH));
    }
}

void drive_blocks_read(const Conversion *conversion, TfValue *state)
{
    read_unused(conversion, state);
    if (tf_count(state, "disk") > 0) {
        read_listed(conversion, state);
        return;
    }
    for (const DriveBus *bus = drive_buses; bus->name; bus++) {
        for (int number = 0; number < bus->slots; number++)
            read_slot(conversion, state, bus, number);
    }
}
