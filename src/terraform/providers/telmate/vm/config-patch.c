/* Wanted settings, and the differences between them. */
#include "terraform/providers/telmate/vm/config-patch.h"

#include "hypervisors/proxmox/api/property.h"

static void value_free(void *data)
{
    SpecValue *value = data;

    g_free(value->text);
    g_free(value->path);
    g_free(value);
}

static void option_free(void *data)
{
    SpecOption *option = data;

    g_free(option->name);
    g_free(option->path);
    g_tree_unref(option->values);
    g_free(option);
}

Spec *spec_new(void)
{
    Spec *spec = g_new0(Spec, 1);

    spec->options = g_tree_new_full(option_compare, NULL, NULL, option_free);
    spec->exclusive = g_ptr_array_new();
    return spec;
}

void spec_free(Spec *spec)
{
    g_tree_unref(spec->options);
    g_ptr_array_unref(spec->exclusive);
    g_free(spec);
}

SpecOption *spec_add_option(Spec *spec, const char *name, const char *path)
{
    SpecOption *option = g_tree_lookup(spec->options, name);

    if (option)
        return option;
    option = g_new0(SpecOption, 1);
    option->name = g_strdup(name);
    option->path = g_strdup(path);
    option->values = g_tree_new_full(option_compare, NULL, g_free, value_free);
    g_tree_insert(spec->options, option->name, option);
    return option;
}

SpecValue *spec_set(Spec *spec, const char *option, const char *property, const char *text,
                    const char *path)
{
    SpecValue *value = g_new0(SpecValue, 1);

    value->text = g_strdup(text);
    value->path = g_strdup(path);
    g_tree_replace(spec_add_option(spec, option, path)->values, g_strdup(property), value);
    return value;
}

const SpecOption *spec_option(const Spec *spec, const char *option)
{
    return spec ? g_tree_lookup(spec->options, option) : NULL;
}

const SpecValue *spec_value(const SpecOption *option, const char *property)
{
    return option ? g_tree_lookup(option->values, property) : NULL;
}

const char *spec_text(const SpecOption *option, const char *property)
{
    const SpecValue *value = spec_value(option, property);

    return value ? value->text : NULL;
}

bool spec_is_empty(const Spec *spec)
{
    return g_tree_nnodes(spec->options) == 0;
}

static bool value_changes(const SpecValue *before, const SpecValue *after)
{
    if (!before)
        return true;
    if (after->initial)
        return false;
    return g_strcmp0(before->text, after->text) != 0;
}

static SpecValue *add_change(Spec *changes, const SpecOption *option, const char *property,
                             const char *text, const char *path)
{
    spec_add_option(changes, option->name, option->path)->device = option->device;
    return spec_set(changes, option->name, property, text, path);
}

static void add_changed_values(Spec *changes, const SpecOption *before, const SpecOption *after)
{
    FOR_EACH_NODE(node, after->values)
    {
        const char *property = g_tree_node_key(node);
        const SpecValue *value = g_tree_node_value(node);

        if (!value_changes(spec_value(before, property), value) || (before && value->initial))
            continue;

        SpecValue *change = add_change(changes, after, property, value->text, value->path);

        change->initial = value->initial;
        change->is_default = value->is_default;
    }
}

static void add_dropped_values(Spec *changes, const SpecOption *before, const SpecOption *after)
{
    FOR_EACH_NODE(node, before->values)
    {
        const char *property = g_tree_node_key(node);
        const SpecValue *value = g_tree_node_value(node);

        if (value->text && property[0] != '@' && !spec_value(after, property))
            add_change(changes, before, property, NULL, NULL);
    }
}

static void add_removal(Spec *changes, const char *name)
{
    SpecOption *option = spec_add_option(changes, name, NULL);

    option->device = true;
    option->removed = true;
}

Spec *spec_changes(const Spec *before, const Spec *after)
{
    Spec *changes = spec_new();

    FOR_EACH_NODE(node, after->options)
    {
        const SpecOption *option = g_tree_node_value(node);

        add_changed_values(changes, spec_option(before, option->name), option);
    }
    FOR_EACH_NODE(node, before ? before->options : NULL)
    {
        const SpecOption *option = g_tree_node_value(node);
        const SpecOption *successor = spec_option(after, option->name);

        if (option->device && !successor)
            add_removal(changes, option->name);
        else
            add_dropped_values(changes, option, successor);
    }
    return changes;
}

static bool is_excluded(const Spec *wanted, const char *option)
{
    for (unsigned i = 0; i < wanted->exclusive->len; i++) {
        const char *kind = wanted->exclusive->pdata[i];

        if (g_str_equal(kind, ALL_SLOTS) ? option_is_slot(option)
                                         : proxmox_key_number(option, kind) >= 0)
            return !spec_option(wanted, option);
    }
    return false;
}

void spec_add_removals(Spec *changes, const Spec *wanted, const Texts *options)
{
    FOR_EACH_NODE(node, options)
    {
        if (is_excluded(wanted, g_tree_node_key(node)))
            add_removal(changes, g_tree_node_key(node));
    }
}

bool spec_merge(const SpecOption *change, Texts *properties, bool is_new, bool explicit)
{
    bool altered = false;

    FOR_EACH_NODE(node, change->values)
    {
        const char *property = g_tree_node_key(node);
        const SpecValue *value = g_tree_node_value(node);
        const char *present = texts_get(properties, property);

        if (property[0] == '@' || (value->initial && !is_new))
            continue;
        if (g_strcmp0(present, value->text) == 0 || (!present && value->is_default && !explicit))
            continue;
        texts_set(properties, property, value->text);
        altered = true;
    }
    return altered;
}
