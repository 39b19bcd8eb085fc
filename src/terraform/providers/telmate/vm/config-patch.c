/* Builds and compares patches to a VM's configuration. */
#include "terraform/providers/telmate/vm/config-patch.h"

#include "hypervisors/proxmox/api/property.h"

static void value_free(void *data)
{
    PatchValue *value = data;

    g_free(value->text);
    g_free(value->path);
    g_free(value);
}

static void option_free(void *data)
{
    PatchOption *option = data;

    g_free(option->name);
    g_free(option->path);
    g_tree_unref(option->values);
    g_free(option);
}

ConfigPatch *patch_new(void)
{
    ConfigPatch *patch = g_new0(ConfigPatch, 1);

    patch->options = g_tree_new_full(option_compare, NULL, NULL, option_free);
    return patch;
}

void patch_free(ConfigPatch *patch)
{
    g_tree_unref(patch->options);
    g_free(patch);
}

PatchOption *patch_add_option(ConfigPatch *patch, const char *name, const char *path)
{
    PatchOption *option = g_tree_lookup(patch->options, name);

    if (option)
        return option;
    option = g_new0(PatchOption, 1);
    option->name = g_strdup(name);
    option->path = g_strdup(path);
    option->values = g_tree_new_full(option_compare, NULL, g_free, value_free);
    g_tree_insert(patch->options, option->name, option);
    return option;
}

PatchValue *patch_set(ConfigPatch *patch, const char *option, const char *property,
                      const char *text, const char *path)
{
    PatchValue *value = g_new0(PatchValue, 1);

    value->text = g_strdup(text);
    value->path = g_strdup(path);
    g_tree_replace(patch_add_option(patch, option, path)->values, g_strdup(property), value);
    return value;
}

const PatchOption *patch_option(const ConfigPatch *patch, const char *option)
{
    return patch ? g_tree_lookup(patch->options, option) : NULL;
}

const PatchValue *patch_value(const PatchOption *option, const char *property)
{
    return option ? g_tree_lookup(option->values, property) : NULL;
}

const char *patch_text(const PatchOption *option, const char *property)
{
    const PatchValue *value = patch_value(option, property);

    return value ? value->text : NULL;
}

bool patch_is_empty(const ConfigPatch *patch)
{
    return g_tree_nnodes(patch->options) == 0;
}

static bool value_changes(const PatchValue *before, const PatchValue *after)
{
    return !before || g_strcmp0(before->text, after->text) != 0;
}

static PatchValue *add_change(ConfigPatch *changes, const PatchOption *option, const char *property,
                              const char *text, const char *path)
{
    patch_add_option(changes, option->name, option->path)->device = option->device;
    return patch_set(changes, option->name, property, text, path);
}

static void add_changed_values(ConfigPatch *changes, const PatchOption *before,
                               const PatchOption *after)
{
    FOR_EACH_NODE(node, after->values)
    {
        const char *property = g_tree_node_key(node);
        const PatchValue *value = g_tree_node_value(node);

        if (!value_changes(patch_value(before, property), value) || (before && value->initial))
            continue;

        PatchValue *change = add_change(changes, after, property, value->text, value->path);

        change->initial = value->initial;
        change->is_default = value->is_default;
    }
}

static void add_dropped_values(ConfigPatch *changes, const PatchOption *before,
                               const PatchOption *after)
{
    FOR_EACH_NODE(node, before->values)
    {
        const char *property = g_tree_node_key(node);
        const PatchValue *value = g_tree_node_value(node);

        if (value->text && property[0] != '@' && !patch_value(after, property))
            add_change(changes, before, property, NULL, NULL);
    }
}

static void add_removal(ConfigPatch *changes, const char *name)
{
    PatchOption *option = patch_add_option(changes, name, NULL);

    option->device = true;
    option->removed = true;
}

ConfigPatch *patch_diff(const ConfigPatch *before, const ConfigPatch *after)
{
    ConfigPatch *changes = patch_new();

    FOR_EACH_NODE(node, after->options)
    {
        const PatchOption *option = g_tree_node_value(node);

        add_changed_values(changes, patch_option(before, option->name), option);
    }
    FOR_EACH_NODE(node, before ? before->options : NULL)
    {
        const PatchOption *option = g_tree_node_value(node);
        const PatchOption *successor = patch_option(after, option->name);

        if (option->device && !successor)
            add_removal(changes, option->name);
        else
            add_dropped_values(changes, option, successor);
    }
    return changes;
}

static bool must_be_declared(const char *option)
{
    return option_is_slot(option) || proxmox_key_number(option, "net") >= 0 ||
           proxmox_key_number(option, "serial") >= 0 || proxmox_key_number(option, "usb") >= 0;
}

void patch_add_removals(ConfigPatch *changes, const ConfigPatch *wanted, const StringMap *options)
{
    FOR_EACH_NODE(node, options)
    {
        const char *option = g_tree_node_key(node);

        if (must_be_declared(option) && !patch_option(wanted, option))
            add_removal(changes, option);
    }
}

bool patch_merge(const PatchOption *change, StringMap *properties, bool is_new, bool explicit)
{
    bool altered = false;

    FOR_EACH_NODE(node, change->values)
    {
        const char *property = g_tree_node_key(node);
        const PatchValue *value = g_tree_node_value(node);
        const char *present = string_map_get(properties, property);

        if (property[0] == '@' || (value->initial && !is_new))
            continue;
        if (g_strcmp0(present, value->text) == 0 || (!present && value->is_default && !explicit))
            continue;
        string_map_set(properties, property, value->text);
        altered = true;
    }
    return altered;
}
