/* From a resource's attributes to the settings that they stand for. */
#include "terraform/providers/telmate/vm/mapping.h"

#include "hypervisors/proxmox/api/property.h"

#include <string.h>

void stored_set_defaults(const TfAttribute *rows, TfValue *block)
{
    for (const TfAttribute *row = rows; row->name; row++) {
        if (row->default_text)
            tf_set(block, row->name, tf_attribute_default(row));
    }
}

TfValue *stored_default_block(const TfAttribute *rows)
{
    TfValue *block = tf_value_new_object();

    stored_set_defaults(rows, block);
    return block;
}

bool stored_is_default(const TfAttribute *row, const TfValue *value)
{
    g_autoptr(TfValue) fallback = tf_attribute_default(row);

    if (tf_is_empty(fallback, NULL))
        return tf_is_empty(value, NULL);
    return !value || tf_value_equal(value, fallback);
}

bool stored_applies(const Stored *stored, const char *option)
{
    if (!option)
        return true;
    if (proxmox_key_number(option, "virtio") >= 0)
        return !(stored->flags & STORED_NO_VIRTIO);
    if (proxmox_key_number(option, "ide") >= 0 || proxmox_key_number(option, "sata") >= 0)
        return !(stored->flags & STORED_NO_ATA);
    return true;
}

void stored_warn_of_unfit(TfCall *call, const TfAttribute *rows, const TfValue *block,
                          const char *slot)
{
    for (const TfAttribute *row = rows; row->name; row++) {
        if (row->data && !stored_applies(row->data, slot) && tf_get_bool(block, row->name)) {
            tf_warning(call, tf_path_in(call, block, row->name), "The setting has no effect",
                       "Proxmox has no %s for a disk in %s.", row->name, slot);
        }
    }
}

char *stored_device_option(const Stored *stored, const TfValue *block)
{
    if (!stored->key)
        return g_strdup(stored->option);
    if (tf_value_kind(tf_get(block, stored->key)) == TF_NUMBER) {
        return g_strdup_printf("%s%" G_GINT64_FORMAT, stored->option,
                               tf_get_int(block, stored->key));
    }
    return g_strdup(tf_get_string(block, stored->key));
}

static char *encode(const TfAttribute *row, const TfValue *value)
{
    const Stored *stored = row->data;
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    if (stored->codec)
        return stored->codec->encode(value);

    switch (row->type->kind) {
    case TF_TYPE_BOOL:
        return g_strdup(tf_get_bool(value, NULL) ? "1" : "0");
    case TF_TYPE_INT:
        return g_strdup_printf("%" G_GINT64_FORMAT, tf_get_int(value, NULL));
    case TF_TYPE_NUMBER:
        return g_strdup(
            g_ascii_formatd(number, sizeof(number), "%.10g", tf_get_double(value, NULL)));
    default:
        return g_strdup(tf_get_string(value, NULL));
    }
}

static const char *meaning_of_absence(const TfAttribute *row)
{
    const Stored *stored = row->data;
    const TfTypeKind kind = row->type->kind;

    if (stored->unset)
        return stored->unset;
    return kind == TF_TYPE_BOOL || kind == TF_TYPE_INT || kind == TF_TYPE_NUMBER ? "0" : "";
}

static bool is_left_to_server(const TfAttribute *row, const TfValue *value)
{
    const Stored *stored = row->data;

    if (!(row->flags & TF_COMPUTED) && !(stored->flags & STORED_STICKY))
        return false;
    return row->type->kind == TF_TYPE_BOOL ? !value : tf_is_empty(value, NULL);
}

SpecValue *stored_set(const Mapping *mapping, const char *option, const char *property,
                      const char *text, const char *path)
{
    if (text && !g_str_equal(property, WHOLE) && strchr(text, ',')) {
        tf_error(mapping->call, path, "Invalid value",
                 "This cannot hold a comma: Proxmox keeps it in a list that has no quoting.");
    }
    return spec_set(mapping->spec, option, property, text, path);
}

static void describe_attribute(const Mapping *mapping, const TfAttribute *row, const TfValue *value,
                               const char *path, const char *block_option)
{
    const Stored *stored = row->data;
    const char *option = stored->option ?: block_option;
    const char *property = stored->property ?: WHOLE;

    if (!tf_is_known(value, NULL) || is_left_to_server(row, value)) {
        spec_set(mapping->spec, option, property, stored->initial, path)->initial = true;
        return;
    }

    g_autofree char *encoded = encode(row, value);
    const char *absence = meaning_of_absence(row);
    const char *text = encoded && *encoded ? encoded : absence;
    const bool is_default = g_str_equal(text, absence);
    const bool written = !is_default || (*text && (stored->flags & STORED_EXPLICIT));
    SpecValue *setting = stored_set(mapping, option, property, written ? text : NULL, path);

    setting->is_default = is_default;
}

static bool add_device(const Mapping *mapping, const char *option, const char *path)
{
    const SpecOption *earlier = spec_option(mapping->spec, option);

    if (earlier) {
        return tf_error(mapping->call, path, "Duplicate device", "%s is already declared by %s.",
                        option, earlier->path);
    }
    spec_add_option(mapping->spec, option, path)->device = true;
    return true;
}

bool stored_add_drive(const Mapping *mapping, const char *slot, const char *kind, const char *path)
{
    return add_device(mapping, slot, path) && spec_set(mapping->spec, slot, DRIVE_KIND, kind, path);
}

static void describe_devices(const Mapping *mapping, const TfAttribute *row, const TfValue *blocks,
                             const char *path)
{
    const Stored *stored = row->data;
    const size_t count = tf_count(blocks, NULL);

    if (stored->flags & STORED_EXCLUSIVE)
        g_ptr_array_add(mapping->spec->exclusive, (void *)stored->option);

    for (size_t i = 0; i < count; i++) {
        const TfValue *block = tf_item(blocks, NULL, i);
        g_autofree char *option = stored_device_option(stored, block);
        /* The blocks of a set have no path of their own. */
        g_autofree char *block_path = row->type->kind == TF_TYPE_BLOCK_SET
                                          ? g_strdup(path)
                                          : g_strdup_printf("%s.%zu", path, i);

        if (option && add_device(mapping, option, block_path))
            stored_describe(mapping, row->type->attributes, block, block_path, option);
    }
}

static void describe_implied(const Mapping *mapping, const TfAttribute *rows, const char *path,
                             const char *device)
{
    g_autoptr(TfValue) defaults = stored_default_block(rows);
    g_autoptr(Spec) implied = spec_new();

    stored_describe(&(Mapping){ mapping->call, .spec = implied }, rows, defaults, path, device);
    FOR_EACH_NODE(option_node, implied->options)
    {
        const SpecOption *option = g_tree_node_value(option_node);

        FOR_EACH_NODE(node, option->values)
        {
            const SpecValue *value = g_tree_node_value(node);
            SpecValue *copy =
                spec_set(mapping->spec, option->name, g_tree_node_key(node), value->text, path);

            copy->is_default = value->is_default;
        }
    }
}

static void describe_blocks(const Mapping *mapping, const TfAttribute *row, const TfValue *blocks,
                            const char *path, const char *option)
{
    const Stored *stored = row->data;
    g_autofree char *first = g_strconcat(path, ".0", NULL);

    if (stored->option || stored->key)
        describe_devices(mapping, row, blocks, path);
    else if (tf_count(blocks, NULL) > 0)
        stored_describe(mapping, row->type->attributes, tf_get(blocks, "0"), first, option);
    else if (stored->flags & STORED_IMPLIED)
        describe_implied(mapping, row->type->attributes, path, option);
}

void stored_describe(const Mapping *mapping, const TfAttribute *rows, const TfValue *block,
                     const char *path, const char *option)
{
    for (const TfAttribute *row = rows; row->name; row++) {
        const Stored *stored = row->data;

        if (!stored || !stored_applies(stored, option))
            continue;

        const TfValue *value = tf_get(block, row->name);
        g_autofree char *own = path ? g_strjoin(".", path, row->name, NULL) : g_strdup(row->name);

        if (tf_type_is_block(row->type))
            describe_blocks(mapping, row, value, own, option);
        else
            describe_attribute(mapping, row, value, own, option);
    }
}
