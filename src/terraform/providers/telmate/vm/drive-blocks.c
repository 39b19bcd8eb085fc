/* The drives of proxmox_vm_qemu, in either of their two forms. */
#include "hypervisors/proxmox/api/property.h"
#include "terraform/providers/telmate/vm/vm-qemu.h"
#include "terraform/providers/telmate/vm/codecs.h"

#include <string.h>

/* A disk of the node is a disk to Proxmox, but has a block of its own here. */
#define FORM_PASSTHROUGH "passthrough"

static const char *const forms[] = { KIND_DISK, FORM_PASSTHROUGH, KIND_CDROM, KIND_CLOUD_INIT };

/* One drive's block. The two forms differ only in where that is, and in one attribute's name. */
typedef struct {
    const char *slot;
    const char *form; /* one of forms, or KIND_IGNORED */
    const char *file_attribute;
} Drive;

static void describe_drive(const Mapping *mapping, const Drive *drive, const TfValue *block,
                           const char *path)
{
    const bool is_passthrough = g_str_equal(drive->form, FORM_PASSTHROUGH);
    const char *slot = drive->slot;
    TfCall *call = mapping->call;

    if (!stored_add_drive(mapping, slot, is_passthrough ? KIND_DISK : drive->form, path))
        return;

    if (g_str_equal(drive->form, KIND_DISK)) {
        stored_describe(mapping, telmate_volume_attributes, block, path, slot);
        stored_describe(mapping, telmate_disk_options, block, path, slot);
    } else if (is_passthrough) {
        stored_set(mapping, slot, DRIVE_VOLUME, tf_get_nonempty(block, drive->file_attribute),
                   tf_path(call, "%s.%s", path, drive->file_attribute));
        stored_describe(mapping, telmate_disk_options, block, path, slot);
    } else if (g_str_equal(drive->form, KIND_CDROM)) {
        stored_set(mapping, slot, DRIVE_VOLUME,
                   tf_get_bool(block, "passthrough") ? "cdrom" : tf_get_nonempty(block, "iso") ?: "none",
                   tf_path(call, "%s.iso", path));
    } else if (g_str_equal(drive->form, KIND_CLOUD_INIT)) {
        stored_set(mapping, slot, DRIVE_STORAGE, tf_get_nonempty(block, "storage"),
                   tf_path(call, "%s.storage", path));
        stored_set(mapping, slot, DRIVE_FORMAT, "raw", path);
    }
}

/* A form that is not known yet counts as ignored, which plans nothing. */
static Drive listed_drive(const TfValue *block)
{
    const char *type = tf_is_unknown(block, "type") ? KIND_IGNORED
                                                    : tf_get_nonempty(block, "type") ?: KIND_DISK;
    const bool is_passthrough = g_str_equal(type, KIND_DISK) && tf_get_bool(block, "passthrough");

    return (Drive){ tf_get_nonempty(block, "slot"), is_passthrough ? FORM_PASSTHROUGH : type,
                    "disk_file" };
}

static char *slot_path(const Bus *bus, int number)
{
    return g_strdup_printf("disks.0.%s.0.%s%d.0", bus->name, bus->name, number);
}

static void describe_slot(const Mapping *mapping, const TfValue *value, const Bus *bus, int number)
{
    g_autofree char *slot = g_strdup_printf("%s%d", bus->name, number);
    g_autofree char *path = slot_path(bus, number);
    const TfValue *block = tf_get(value, path);

    if (tf_is_unknown(block, NULL)) {
        describe_drive(mapping, &(Drive){ slot, .form = KIND_IGNORED }, block, "disks");
        return;
    }
    if (tf_get_bool(block, "ignore"))
        describe_drive(mapping, &(Drive){ slot, .form = KIND_IGNORED }, block, path);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (tf_count(block, forms[i]) > 0) {
            describe_drive(mapping, &(Drive){ slot, forms[i], "file" }, tf_item(block, forms[i], 0),
                           tf_path(mapping->call, "%s.%s.0", path, forms[i]));
        }
    }
}

void telmate_describe_drives(const Mapping *mapping, const TfValue *value)
{
    g_ptr_array_add(mapping->spec->exclusive, ALL_SLOTS);
    for (size_t i = 0; i < tf_count(value, "disk"); i++) {
        const TfValue *block = tf_item(value, "disk", i);
        const Drive drive = listed_drive(block);

        if (drive.slot)
            describe_drive(mapping, &drive, block, tf_path(mapping->call, "disk.%zu", i));
    }
    for (const Bus *bus = buses; bus->name && tf_count(value, "disks") > 0; bus++) {
        for (int number = 0; number < bus->slots; number++)
            describe_slot(mapping, value, bus, number);
    }
}

static void require(TfCall *call, const TfValue *block, const char *attribute)
{
    if (tf_is_known(block, attribute) && tf_is_empty(block, attribute)) {
        tf_error(call, tf_path_in(call, block, NULL), "Missing argument",
                 "This kind of drive needs %s.", attribute);
    }
}

/* One block serves every kind of drive, and modules fill it in whatever the kind. */
static void warn_of_idle_sources(TfCall *call, const TfValue *block, const char *form)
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

bool telmate_validate_drives(TfCall *call)
{
    for (size_t i = 0; i < tf_count(call->config, "disk"); i++) {
        const TfValue *block = tf_item(call->config, "disk", i);
        const char *form = listed_drive(block).form;

        if (tf_is_unknown(block, "passthrough"))
            continue;
        warn_of_idle_sources(call, block, form);
        stored_warn_of_unfit(call, telmate_disk_options, block, tf_get_nonempty(block, "slot"));
        if (g_str_equal(form, KIND_DISK))
            require(call, block, "size");
        if (g_str_equal(form, KIND_DISK) || g_str_equal(form, KIND_CLOUD_INIT))
            require(call, block, "storage");
        if (g_str_equal(form, FORM_PASSTHROUGH))
            require(call, block, "disk_file");
    }
    return !tf_failed(call);
}

/* The number in the first name in path that matches, or -1. */
static int64_t find_number(const char *pattern, const char *path)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, path, 0, 0);

    return g_strv_length(parts) > 1 ? g_ascii_strtoll(parts[1], NULL, 10) : -1;
}

static const char *form_of(const Texts *properties)
{
    const char *kind = texts_get(properties, DRIVE_KIND);

    if (g_str_equal(kind, KIND_DISK) && !*texts_get(properties, DRIVE_STORAGE))
        return FORM_PASSTHROUGH;
    return kind;
}

static void read_drive(const Mapping *mapping, const Drive *drive, const Texts *properties,
                       TfValue *block)
{
    const char *volume = texts_get(properties, DRIVE_VOLUME);

    if (g_str_equal(drive->form, KIND_DISK)) {
        stored_read(mapping, telmate_volume_attributes, block, drive->slot);
        stored_read(mapping, telmate_disk_options, block, drive->slot);
        tf_set_int(block, "id", find_number("-disk-(\\d+)[^/]*$", volume));
        tf_set_int(block, "linked_disk_id", find_number("base-\\d+-disk-(\\d+)[^/]*/", volume));
    } else if (g_str_equal(drive->form, FORM_PASSTHROUGH)) {
        stored_read(mapping, telmate_disk_options, block, drive->slot);
        tf_set_string(block, drive->file_attribute, volume);
        tf_set(block, "size", codec_size.decode(texts_get(properties, DRIVE_SIZE), NULL));
    } else if (g_str_equal(drive->form, KIND_CDROM)) {
        tf_set_bool(block, "passthrough", g_str_equal(volume, "cdrom"));
        tf_set_string(block, "iso", strchr(volume, ':') ? volume : "");
    } else {
        tf_set_string(block, "storage", texts_get(properties, DRIVE_STORAGE));
    }
}

/* Only the slots that have a block are read, so drives that others attach are left alone. */
static void read_listed(const Mapping *mapping, TfValue *state)
{
    TfValue *blocks = tf_value_new_list();

    for (size_t i = 0; i < tf_count(state, "disk"); i++) {
        const TfValue *old = tf_item(state, "disk", i);
        Drive drive = listed_drive(old);
        g_autoptr(Texts) properties = option_properties(mapping->options, drive.slot ?: "");

        if (g_str_equal(drive.form, KIND_IGNORED)) {
            tf_append(blocks, NULL, tf_value_copy(old));
        } else if (properties) {
            TfValue *block = tf_append(blocks, NULL, tf_value_copy(old));

            drive.form = form_of(properties);
            tf_set_string(block, "type", texts_get(properties, DRIVE_KIND));
            tf_set_bool(block, "passthrough", g_str_equal(drive.form, FORM_PASSTHROUGH));
            read_drive(mapping, &drive, properties, block);
        }
    }
    tf_set(state, "disk", blocks);
}

static void read_slot(const Mapping *mapping, TfValue *state, const Bus *bus, int number)
{
    g_autofree char *slot = g_strdup_printf("%s%d", bus->name, number);
    g_autofree char *path = slot_path(bus, number);
    g_autoptr(Texts) properties = option_properties(mapping->options, slot);
    const TfValue *old = tf_get(state, path);

    if (tf_get_bool(old, "ignore") || (!old && !properties))
        return;

    TfValue *fresh = tf_value_new_object();

    if (properties) {
        const Drive drive = { slot, form_of(properties), "file" };
        TfValue *block = tf_value_copy(tf_item(old, drive.form, 0)) ?: tf_value_new_object();

        read_drive(mapping, &drive, properties, tf_append(fresh, drive.form, block));
    }
    tf_set(state, path, fresh);
}

static void read_unused(const Mapping *mapping, TfValue *state)
{
    tf_set(state, "unused_disk", tf_value_new_list());
    tf_set_int(state, "linked_vmid", 0);
    FOR_EACH_NODE(node, mapping->options)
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

        g_autoptr(Texts) properties = option_properties(mapping->options, option);
        TfValue *disk = tf_append(state, "unused_disk", tf_value_new_object());

        tf_set_int(disk, "slot", number);
        tf_set_string(disk, "storage", texts_get(properties, DRIVE_STORAGE));
        tf_set_string(disk, "file", texts_get(properties, DRIVE_PATH));
    }
}

void telmate_read_drives(const Mapping *mapping, TfValue *state)
{
    read_unused(mapping, state);
    if (tf_count(state, "disk") > 0) {
        read_listed(mapping, state);
        return;
    }
    for (const Bus *bus = buses; bus->name; bus++) {
        for (int number = 0; number < bus->slots; number++)
            read_slot(mapping, state, bus, number);
    }
}
