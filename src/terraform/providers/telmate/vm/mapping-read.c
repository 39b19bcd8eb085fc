/* From a VM's options to a resource's attributes.
 *
 * Blocks that the state has are filled in where they are. Others are added only for a setting
 * that is not the default: a refresh does not see the configuration, and each block too many would
 * be a change in the next plan. */
#include "terraform/providers/telmate/vm/mapping.h"

#include "hypervisors/proxmox/api/property.h"

static TfValue *decode(const TfAttribute *row, const char *text, const TfValue *old)
{
    const Stored *stored = row->data;

    if (stored->codec)
        return stored->codec->decode(text, old);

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

static void read_attribute(const Mapping *mapping, const TfAttribute *row, TfValue *block,
                           const char *block_option)
{
    const Stored *stored = row->data;
    const TfValue *old = tf_get(block, row->name);

    g_autofree char *text =
        option_get(mapping->options, stored->option ?: block_option, stored->property ?: WHOLE);

    tf_set(block, row->name, decode(row, text ?: stored->unset, old));
}

static bool has_only_defaults(const TfAttribute *rows, const TfValue *block)
{
    for (const TfAttribute *row = rows; row->name; row++) {
        if (row->data && !(row->flags & TF_COMPUTED) &&
            !stored_is_default(row, tf_get(block, row->name)))
            return false;
    }
    return true;
}

void stored_read_group(const Mapping *mapping, const TfAttribute *row, TfValue *parent,
                       const char *option)
{
    const TfAttribute *rows = row->type->attributes;

    if (tf_count(parent, row->name) > 0) {
        stored_read(mapping, rows, tf_edit_item(parent, row->name, 0), option);
        return;
    }

    g_autoptr(TfValue) block = stored_default_block(rows);

    stored_read(mapping, rows, block, option);
    tf_set(parent, row->name, tf_value_new_list());
    if (!has_only_defaults(rows, block))
        tf_append(parent, row->name, g_steal_pointer(&block));
}

/* old may be NULL. */
static TfValue *read_device(const Mapping *mapping, const TfAttribute *row, const TfValue *old,
                            const char *option)
{
    const TfAttribute *rows = row->type->attributes;
    TfValue *block = old ? tf_value_copy(old) : stored_default_block(rows);

    stored_read(mapping, rows, block, option);
    return block;
}

static bool belongs_to(const Mapping *mapping, const Stored *stored, const char *option)
{
    if (!texts_get(mapping->options, option))
        return false;
    if (!stored->key)
        return g_str_equal(option, stored->option);
    return proxmox_key_number(option, stored->option) >= 0;
}

static void set_key(const TfAttribute *row, TfValue *block, const char *option)
{
    const Stored *stored = row->data;

    if (!stored->key)
        return;
    if (tf_attribute_find(row->type->attributes, stored->key)->type->kind == TF_TYPE_INT)
        tf_set_int(block, stored->key, proxmox_key_number(option, stored->option));
    else
        tf_set_string(block, stored->key, option);
}

static void read_named(const Mapping *mapping, const TfAttribute *row, const TfValue *old,
                       TfValue *blocks)
{
    const Stored *stored = row->data;
    g_autoptr(Texts) listed = texts_new();

    for (size_t i = 0; i < tf_count(old, NULL); i++) {
        g_autofree char *option = stored_device_option(stored, tf_item(old, NULL, i));

        if (option && belongs_to(mapping, stored, option)) {
            tf_append(blocks, NULL, read_device(mapping, row, tf_item(old, NULL, i), option));
            texts_set(listed, option, "");
        }
    }

    FOR_EACH_NODE(node, mapping->options)
    {
        const char *option = g_tree_node_key(node);

        if (belongs_to(mapping, stored, option) && !texts_get(listed, option))
            set_key(row, tf_append(blocks, NULL, read_device(mapping, row, NULL, option)), option);
    }
}

static void read_devices(const Mapping *mapping, const TfAttribute *row, TfValue *parent)
{
    const Stored *stored = row->data;
    const TfValue *old = tf_is_unknown(parent, row->name) ? NULL : tf_get(parent, row->name);

    if ((stored->flags & STORED_OPT_IN) && tf_count(old, NULL) == 0)
        return;

    TfValue *blocks = tf_value_new_list();

    read_named(mapping, row, old, blocks);
    tf_set(parent, row->name, blocks);
}

void stored_read(const Mapping *mapping, const TfAttribute *rows, TfValue *block,
                 const char *option)
{
    for (const TfAttribute *row = rows; row->name; row++) {
        const Stored *stored = row->data;

        if (!stored || (stored->flags & STORED_NOT_READ) || !stored_applies(stored, option))
            continue;
        if (!tf_type_is_block(row->type))
            read_attribute(mapping, row, block, option);
        else if (stored->option)
            read_devices(mapping, row, block);
        else
            stored_read_group(mapping, row, block, option);
    }
}
