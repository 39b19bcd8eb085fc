/* Turns changes to a VM's configuration into the parameters of a request. */
#include "terraform/providers/telmate/vm/patch-parameters.h"

#include "terraform/providers/telmate/vm/drives.h"

/* Each change_*() function tells whether the option has to change. If so it sets *text to the new
 * text, or leaves it NULL if the option is to be deleted. */

static bool change_whole(const PatchValue *value, const char *present, bool explicit, char **text)
{
    if ((value->initial && present) || g_strcmp0(value->text, present) == 0)
        return false;
    if (!present && value->is_default && !explicit)
        return false;
    *text = g_strdup(value->text);
    return true;
}

static bool change_properties(const PatchOption *change, const StringMap *options, bool explicit,
                              char **text)
{
    const bool is_new = !string_map_get(options, change->name);
    g_autoptr(StringMap) properties =
        is_new ? string_map_new() : option_properties(options, change->name);
    const PatchValue *medium = patch_value(change, DRIVE_VOLUME);
    bool altered = patch_merge(change, properties, is_new, explicit || (is_new && change->device));

    if (medium && drive_is(options, change->name, KIND_CDROM) &&
        g_strcmp0(medium->text ?: "none", string_map_get(properties, "file")) != 0) {
        string_map_set(properties, "file", medium->text ?: "none");
        string_map_set(properties, "size", NULL);
        altered = true;
    }
    if (altered)
        *text = option_print(change->name, properties);
    return altered;
}

static bool change_option(const ConfigPatch *wanted, const PatchOption *change,
                          const StringMap *options, bool explicit, char **text)
{
    const char *present = string_map_get(options, change->name);

    if (change->removed)
        return present != NULL;
    if (change->device && !present)
        change = patch_option(wanted, change->name);
    if (g_strcmp0(patch_text(change, DRIVE_KIND), KIND_IGNORED) == 0)
        return false;
    if (option_is_drive(change->name) && !present) {
        *text = drive_print_new(change);
        return *text != NULL;
    }
    if (patch_value(change, WHOLE))
        return change_whole(patch_value(change, WHOLE), present, explicit, text);
    return change_properties(change, options, explicit, text);
}

void patch_to_parameters(const ConfigPatch *wanted, const ConfigPatch *changes,
                         const StringMap *options, bool explicit, GPtrArray *parameters,
                         bool *allocates)
{
    g_autoptr(GString) deleted = g_string_new(NULL);

    *allocates = false;
    FOR_EACH_NODE(node, changes->options)
    {
        const PatchOption *change = g_tree_node_value(node);
        char *text = NULL;

        if (change->name[0] == '@' || !change_option(wanted, change, options, explicit, &text))
            continue;
        if (!text) {
            g_string_append_printf(deleted, ",%s", change->name);
            continue;
        }
        g_ptr_array_add(parameters, g_strdup(change->name));
        g_ptr_array_add(parameters, text);
        *allocates |= option_is_drive(change->name) && !string_map_get(options, change->name);
    }
    if (deleted->len > 0) {
        g_ptr_array_add(parameters, g_strdup("delete"));
        g_ptr_array_add(parameters, g_strdup(deleted->str + 1));
    }
}
