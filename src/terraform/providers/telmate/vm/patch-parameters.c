/* The parameters that make changes to a VM's options. */
#include "terraform/providers/telmate/vm/drives.h"
#include "terraform/providers/telmate/vm/operation.h"

/* Each of these says whether the option is to change, and sets *text; NULL deletes it. */

static bool change_whole(const SpecValue *value, const char *present, bool explicit, char **text)
{
    if ((value->initial && present) || g_strcmp0(value->text, present) == 0)
        return false;
    if (!present && value->is_default && !explicit)
        return false;
    *text = g_strdup(value->text);
    return true;
}

static bool change_properties(const SpecOption *change, const Texts *options, bool explicit,
                              char **text)
{
    const bool is_new = !texts_get(options, change->name);
    g_autoptr(Texts) properties = is_new ? texts_new() : option_properties(options, change->name);
    const SpecValue *medium = spec_value(change, DRIVE_VOLUME);
    bool altered = spec_merge(change, properties, is_new, explicit || (is_new && change->device));

    if (medium && drive_is(options, change->name, KIND_CDROM) &&
        g_strcmp0(medium->text ?: "none", texts_get(properties, "file")) != 0) {
        texts_set(properties, "file", medium->text ?: "none");
        texts_set(properties, "size", NULL);
        altered = true;
    }
    if (altered)
        *text = option_print(change->name, properties);
    return altered;
}

static bool change_option(const Spec *wanted, const SpecOption *change, const Texts *options,
                          bool explicit, char **text)
{
    const char *present = texts_get(options, change->name);

    if (change->removed)
        return present != NULL;
    if (change->device && !present)
        change = spec_option(wanted, change->name);
    if (g_strcmp0(spec_text(change, DRIVE_KIND), KIND_IGNORED) == 0)
        return false;
    if (option_is_drive(change->name) && !present) {
        *text = drive_print_new(change);
        return *text != NULL;
    }
    if (spec_value(change, WHOLE))
        return change_whole(spec_value(change, WHOLE), present, explicit, text);
    return change_properties(change, options, explicit, text);
}

void print_changes(const Spec *wanted, const Spec *changes, const Texts *options, bool explicit,
                   GPtrArray *parameters, bool *allocates)
{
    g_autoptr(GString) deleted = g_string_new(NULL);

    *allocates = false;
    FOR_EACH_NODE(node, changes->options)
    {
        const SpecOption *change = g_tree_node_value(node);
        char *text = NULL;

        if (change->name[0] == '@' || !change_option(wanted, change, options, explicit, &text))
            continue;
        if (!text) {
            g_string_append_printf(deleted, ",%s", change->name);
            continue;
        }
        g_ptr_array_add(parameters, g_strdup(change->name));
        g_ptr_array_add(parameters, text);
        *allocates |= option_is_drive(change->name) && !texts_get(options, change->name);
    }
    if (deleted->len > 0) {
        g_ptr_array_add(parameters, g_strdup("delete"));
        g_ptr_array_add(parameters, g_strdup(deleted->str + 1));
    }
}
