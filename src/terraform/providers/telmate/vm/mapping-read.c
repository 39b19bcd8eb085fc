/* Sets mapped attributes from a VM's options.
 *
 * The blocks that the state has are filled in where they are. A block of default values is never
 * added, because a refresh does not see the configuration, and a block that is missing there would
 * be a change in the next plan. */
#include "terraform/providers/telmate/vm/mapping.h"

#include "hypervisors/proxmox/api/property.h"

static TfValue *decode(const TfAttribute *row, const char *text)
{
    const OptionMapping *mapping = row->data;

    if (mapping->codec)
        return mapping->codec->decode(text);

    switch (row->type->kind) {
    case TF_TYPE_BOOL:
        return tf_value_new_bool(proxmox_boolean(text, false));
    case TF_TYPE_INT:
        return tf_value_new_int(g_ascii_strtoll(text ?: "0", NULL, 10));
    case TF_TYPE_NUMBER:
        return tf_value_new_double(g_ascii_strtod(text ?: "0", NULL));
    default:
        return tf_value_new_string(text ?: "");
    }
}

static void read_attribute(const Conversion *conversion, const TfAttribute *row, TfValue *block,
                           const char *block_option)
{
    const OptionMapping *mapping = row->data;
    g_autofree char *text = option_get(conversion->options, mapping->option ?: block_option,
                                       mapping->property ?: WHOLE);

    tf_set(block, row->name, decode(row, text ?: mapping->unset));
}

static bool has_only_defaults(const TfAttribute *rows, const TfValue *block)
{
    for (const TfAttribute *row = rows; row->name; row++) {
        if (row->data && !(row->flags & TF_COMPUTED) &&
            !mapping_is_default(row, tf_get(block, row->name)))
            return false;
    }
    return true;
}

void mapping_read_group(const Conversion *conversion, const TfAttribute *row, TfValue *parent)
{
    const TfAttribute *rows = row->type->attributes;

    if (tf_count(parent, row->name) > 0) {
        mapping_read(conversion, rows, tf_edit_item(parent, row->name, 0), NULL);
        return;
    }

    g_autoptr(TfValue) block = mapping_default_block(rows);

    mapping_read(conversion, rows, block, NULL);
    tf_set(parent, row->name, tf_value_new_list());
    if (!has_only_defaults(rows, block))
        tf_append(parent, row->name, g_steal_pointer(&block));
}

/* Gives the block for a device. It starts from old, the state's block, unless that is NULL. */
static TfValue *read_device(const Conversion *conversion, const TfAttribute *row,
                            const TfValue *old, const char *option)
{
    const TfAttribute *rows = row->type->attributes;
    TfValue *block = old ? tf_value_copy(old) : mapping_default_block(rows);

    mapping_read(conversion, rows, block, option);
    return block;
}

static bool belongs_to(const Conversion *conversion, const OptionMapping *mapping,
                       const char *option)
{
    if (!string_map_get(conversion->options, option))
        return false;
    if (!(mapping->flags & MAPPING_NUMBERED))
        return g_str_equal(option, mapping->option);
    return proxmox_key_number(option, mapping->option) >= 0;
}

static void read_named(const Conversion *conversion, const TfAttribute *row, const TfValue *old,
                       TfValue *blocks)
{
    const OptionMapping *mapping = row->data;
    g_autoptr(StringMap) listed = string_map_new();

    for (size_t i = 0; i < tf_count(old, NULL); i++) {
        g_autofree char *option = mapping_device_option(mapping, tf_item(old, NULL, i));

        if (option && belongs_to(conversion, mapping, option)) {
            tf_append(blocks, NULL, read_device(conversion, row, tf_item(old, NULL, i), option));
            string_map_set(listed, option, "");
        }
    }

    FOR_EACH_NODE(node, conversion->options)
    {
        const char *option = g_tree_node_key(node);

        if (!belongs_to(conversion, mapping, option) || string_map_get(listed, option))
            continue;

        TfValue *block = tf_append(blocks, NULL, read_device(conversion, row, NULL, option));

        if (mapping->flags & MAPPING_NUMBERED)
            tf_set_int(block, "id", proxmox_key_number(option, mapping->option));
    }
}

static void read_devices(const Conversion *conversion, const TfAttribute *row, TfValue *parent)
{
    const OptionMapping *mapping = row->data;
    const TfValue *old = tf_is_unknown(parent, row->name) ? NULL : tf_get(parent, row->name);

    if ((mapping->flags & MAPPING_OPT_IN) && tf_count(old, NULL) == 0)
        return;

    TfValue *blocks = tf_value_new_list();

    read_named(conversion, row, old, blocks);
    tf_set(parent, row->name, blocks);
}

void mapping_read(const Conversion *conversion, const TfAttribute *rows, TfValue *block,
                  const char *option)
{
    for (const TfAttribute *row = rows; row->name; row++) {
        const OptionMapping *mapping = row->data;

        if (!mapping || (mapping->flags & MAPPING_NOT_READ) || !mapping_applies(mapping, option))
            continue;
        if (!tf_type_is_block(row->type))
            read_attribute(conversion, row, block, option);
        else
            read_devices(conversion, row, block);
    }
}
