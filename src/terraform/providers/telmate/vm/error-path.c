/* Finding the attribute that a refusal of the server is about. */
#include "terraform/providers/telmate/vm/config-patch.h"

#include <string.h>

/* Some errors name neither the option nor its value. Each row has words from such an error, and a
 * pattern for the options that can cause it. */
static const struct {
    const char *words;
    const char *options;
} causes[] = {
    { "SSH public key", "^sshkeys$" },
    { "VM.Config.CPU", "^(cores|sockets|cpu.*|numa|vcpus)$" },
    { "VM.Config.Memory", "^(memory|balloon)$" },
    { "VM.Config.Network", "^net\\d" },
    { "VM.Config.Disk", "^((ide|sata|scsi|virtio|efidisk|tpmstate)\\d|boot)" },
    { "VM.Config.CDROM", "^(ide|sata)\\d" },
    { "VM.Config.HWType", "^(acpi|hotplug|kvm|machine|scsihw|tablet|vga|serial\\d)$" },
    { "VM.Config.Cloudinit", "^(ci|ipconfig|nameserver|searchdomain|sshkeys)" },
    { "VM.Config.Options", "^(agent|bios|description|keyboard|name|onboot|ostype|protection)$" },
    { "Sys.Modify", "^startup$" },
};

/* The server names a value in quotes, or as the last part of a privilege's path. */
static bool mentions(const char *message, const char *text)
{
    g_autofree char *quoted = g_strdup_printf("'%s'", text);
    g_autofree char *in_path = g_strdup_printf("/%s,", text);

    return strstr(message, quoted) || strstr(message, in_path);
}

static const char *path_by_value(const PatchOption *option, const char *message)
{
    FOR_EACH_NODE(node, option->values)
    {
        const PatchValue *value = g_tree_node_value(node);

        /* A value of one or two characters could match by chance. */
        if (value->text && strlen(value->text) > 2 && mentions(message, value->text))
            return value->path;
    }
    return NULL;
}

static const char *path_within_option(const PatchOption *option, const char *message)
{
    FOR_EACH_NODE(node, option->values)
    {
        const char *property = g_tree_node_key(node);
        const PatchValue *value = g_tree_node_value(node);
        /* The server names a property as "net0.tag: ", or only as "tag: ". */
        g_autofree char *name = g_regex_escape_string(property + (property[0] == '@'), -1);
        g_autofree char *pattern = g_strdup_printf("[\\s.]%s: ", name);

        if (*name && g_regex_match_simple(pattern, message, 0, 0))
            return value->path;
    }
    return path_by_value(option, message) ?: option->path;
}

static const char *path_by_cause(const ConfigPatch *changes, const char *message)
{
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        if (!strstr(message, causes[i].words))
            continue;
        FOR_EACH_NODE(node, changes->options)
        {
            const PatchOption *option = g_tree_node_value(node);

            if (g_regex_match_simple(causes[i].options, option->name, 0, 0))
                return option->path;
        }
    }
    return NULL;
}

/* A task reports a refused parameter as text, at the start of a line of its log. */
static bool names_option(const char *message, const char *option)
{
    g_autofree char *escaped = g_regex_escape_string(option, -1);
    g_autofree char *pattern = g_strdup_printf("'%s'|^ *%s: ", escaped, escaped);

    return g_regex_match_simple(pattern, message, G_REGEX_MULTILINE, 0);
}

const char *patch_find_error_path(const ConfigPatch *changes, const char *parameter,
                                  const char *message)
{
    const PatchOption *named =
        patch_option(changes, g_str_equal(parameter, "pool") ? OPTION_POOL : parameter);

    if (named)
        return path_within_option(named, message);

    FOR_EACH_NODE(node, changes->options)
    {
        const PatchOption *option = g_tree_node_value(node);

        if (names_option(message, option->name))
            return path_within_option(option, message);
    }
    FOR_EACH_NODE(node, changes->options)
    {
        const char *path = path_by_value(g_tree_node_value(node), message);

        if (path)
            return path;
    }
    return path_by_cause(changes, message);
}
