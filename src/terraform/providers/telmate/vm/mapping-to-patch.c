/* Converts mapped attributes into a patch to the VM's configuration. */
#include "terraform/providers/telmate/vm/mapping.h"

#include "hypervisors/proxmox/api/property.h"

#include <string.h>

void mapping_set_defaults(const TfAttribute *rows, TfValue *block)
{
    for (const TfAttribute *row = rows; row->name; row++) {
        if (row->default_text)
            tf_set(block, row->name, tf_attribute_default(row));
    }
}

TfValue *mapping_default_block(const TfAttribute *rows)
{
    TfValue *block = tf_value_new_object();

    mapping_set_defaults(rows, block);
    return block;
}

bool mapping_is_default(const TfAttribute *row, const TfValue *value)
{
    g_autoptr(TfValue) fallback = tf_attribute_default(row);

    if (tf_is_empty(fallback, NULL))
        return tf_is_empty(value, NULL);
    return !value || tf_value_equal(value, fallback);
}

bool mapping_applies(const OptionMapping *mapping, const char *option)
{
    if (!option)
        return true;
    if (proxmox_key_number(option, "virtio") >= 0)
        return !(mapping->flags & MAPPING_NO_VIRTIO);
    if (proxmox_key_number(option, "ide") >= 0 || proxmox_key_number(option, "sata") >= 0)
        return !(mapping->flags & MAPPING_NO_ATA);
    return true;
}

void mapping_warn_of_unsupported(TfCall *call, const TfAttribute *rows, const TfValue *block,
                                 const char *slot)
{
    for (const TfAttribute *row = rows; row->name; row++) {
        if (row->data && !mapping_applies(row->data, slot) && tf_get_bool(block, row->name)) {
            tf_warning(call, tf_path_in(call, block, row->name), "The setting has no effect",
                       "Proxmox has no %s for a disk in %s.", row->name, slot);
        }
    }
}

char *mapping_device_option(const OptionMapping *mapping, const TfValue *block)
{
    if (!(mapping->flags & MAPPING_NUMBERED))
        return g_strdup(mapping->option);
    if (tf_value_kind(tf_get(block, "id")) != TF_NUMBER)
        return NULL;
    return g_strdup_printf("%s%" G_GINT64_FORMAT, mapping->option, tf_get_int(block, "id"));
}

static char *encode(const TfAttribute *row, const TfValue *value)
{
    const OptionMapping *mapping = row->data;
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    if (mapping->codec)
        return mapping->codec->encode(value);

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
    const OptionMapping *mapping = row->data;
    const TfTypeKind kind = row->type->kind;

    if (mapping->unset)
        return mapping->unset;
    return kind == TF_TYPE_BOOL || kind == TF_TYPE_INT || kind == TF_TYPE_NUMBER ? "0" : "";
}

static bool is_left_to_server(const TfAttribute *row, const TfValue *value)
{
    const OptionMapping *mapping = row->data;

    if (!(row->flags & TF_COMPUTED) && !(mapping->flags & MAPPING_KEEP_IF_EMPTY))
        return false;
    return row->type->kind == TF_TYPE_BOOL ? !value : tf_is_empty(value, NULL);
}

PatchValue *mapping_set(const Conversion *conversion, const char *option, const char *property,
                        const char *text, const char *path)
{
    if (text && !g_str_equal(property, WHOLE) && strchr(text, ',')) {
        tf_error(conversion->call, path, "Invalid value",
                 "This cannot hold a comma: Proxmox keeps it in a list that has no quoting.");
    }
    return patch_set(conversion->patch, option, property, text, path);
}

static void describe_attribute(const Conversion *conversion, const TfAttribute *row,
                               const TfValue *value, const char *path, const char *block_option)
{
    const OptionMapping *mapping = row->data;
    const char *option = mapping->option ?: block_option;
    const char *property = mapping->property ?: WHOLE;

    if (!tf_is_known(value, NULL) || is_left_to_server(row, value)) {
        patch_set(conversion->patch, option, property, mapping->initial, path)->initial = true;
        return;
    }

    g_autofree char *encoded = encode(row, value);
    const char *absence = meaning_of_absence(row);
    const char *text = encoded && *encoded ? encoded : absence;
    const bool is_default = g_str_equal(text, absence);
    const bool written = !is_default || (*text && (mapping->flags & MAPPING_EXPLICIT));
    PatchValue *setting = mapping_set(conversion, option, property, written ? text : NULL, path);

    setting->is_default = is_default;
}

static bool add_device(const Conversion *conversion, const char *option, const char *path)
{
    const PatchOption *earlier = patch_option(conversion->patch, option);

    if (earlier) {
        return tf_error(conversion->call, path, "Duplicate device", "%s is already declared by %s.",
                        option, earlier->path);
    }
    patch_add_option(conversion->patch, option, path)->device = true;
    return true;
}

bool mapping_add_drive(const Conversion *conversion, const char *slot, const char *kind,
                       const char *path)
{
    return add_device(conversion, slot, path) &&
           patch_set(conversion->patch, slot, DRIVE_KIND, kind, path);
}

static void describe_devices(const Conversion *conversion, const TfAttribute *row,
                             const TfValue *blocks, const char *path)
{
    const OptionMapping *mapping = row->data;
    const size_t count = tf_count(blocks, NULL);

    for (size_t i = 0; i < count; i++) {
        const TfValue *block = tf_item(blocks, NULL, i);
        g_autofree char *option = mapping_device_option(mapping, block);
        /* The blocks of a set have no path of their own. */
        g_autofree char *block_path = row->type->kind == TF_TYPE_BLOCK_SET
                                          ? g_strdup(path)
                                          : g_strdup_printf("%s.%zu", path, i);

        if (option && add_device(conversion, option, block_path))
            mapping_to_patch(conversion, row->type->attributes, block, block_path, option);
    }
}

/* Adds the defaults of a group whose block is left out. Errors about them point at the block
 * itself. */
static void describe_defaults(const Conversion *conversion, const TfAttribute *rows,
                              const char *path)
{
    g_autoptr(TfValue) defaults = mapping_default_block(rows);
    g_autoptr(ConfigPatch) implied = patch_new();

    mapping_to_patch(&(Conversion){ conversion->call, .patch = implied }, rows, defaults, path,
                     NULL);
    FOR_EACH_NODE(option_node, implied->options)
    {
        const PatchOption *option = g_tree_node_value(option_node);

        FOR_EACH_NODE(node, option->values)
        {
            const PatchValue *value = g_tree_node_value(node);
            PatchValue *copy = patch_set(conversion->patch, option->name, g_tree_node_key(node),
                                         value->text, path);

            copy->is_default = value->is_default;
        }
    }
}

static void describe_blocks(const Conversion *conversion, const TfAttribute *row,
                            const TfValue *blocks, const char *path)
{
    const OptionMapping *mapping = row->data;
    g_autofree char *first = g_strconcat(path, ".0", NULL);

    if (mapping->option)
        describe_devices(conversion, row, blocks, path);
    else if (tf_count(blocks, NULL) > 0)
        mapping_to_patch(conversion, row->type->attributes, tf_get(blocks, "0"), first, NULL);
    else
        describe_defaults(conversion, row->type->attributes, path);
}

void mapping_to_patch(const Conversion *conversion, const TfAttribute *rows, const TfValue *block,
                      const char *path, const char *option)
{
    for (const TfAttribute *row = rows; row->name; row++) {
        const OptionMapping *mapping = row->data;

        if (!mapping || !mapping_applies(mapping, option))
            continue;

        const TfValue *value = tf_get(block, row->name);
        g_autofree char *own = path ? g_strjoin(".", path, row->name, NULL) : g_strdup(row->name);

        if (tf_type_is_block(row->type))
            describe_blocks(conversion, row, value, own);
        else
            describe_attribute(conversion, row, value, own, option);
    }
}
