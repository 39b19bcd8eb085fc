/* Takes libvirt URIs apart, and rewrites them. */
#include "hypervisors/libvirt/connect/uri.h"

#include <glib.h>
#include <string.h>

static GUri *parse(const char *uri)
{
    const GUriFlags flags =
        G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_QUERY;
    return uri ? g_uri_parse(uri, flags, NULL) : NULL;
}

static bool has_host(GUri *uri)
{
    return uri && g_uri_get_host(uri) && *g_uri_get_host(uri);
}

bool libvirt_uri_names_host(const char *uri)
{
    g_autoptr(GUri) parsed = parse(uri);
    return has_host(parsed);
}

bool libvirt_uri_names_unknown_driver(const char *uri)
{
    static const char *const drivers[] = {
        "bhyve",     "ch",   "esx",    "gsx",  "hyperv", "lxc",          "openvz",
        "parallels", "qemu", "remote", "test", "vbox",   "vmwarefusion", "vmwareplayer",
        "vmwarews",  "vpx",  "vz",     "xen",  NULL,
    };
    const char *scheme = uri ? g_uri_peek_scheme(uri) : NULL;
    g_autofree char *driver = scheme ? g_strndup(scheme, strcspn(scheme, "+")) : NULL;

    return driver && !g_strv_contains(drivers, driver);
}

char *libvirt_uri_jump_host(const char *uri)
{
    g_autoptr(GUri) parsed = parse(uri);
    if (!has_host(parsed))
        return NULL;

    const char *transport = strchr(g_uri_get_scheme(parsed), '+');
    if (!transport || !strstr(transport, "ssh"))
        return NULL;

    const char *host = g_uri_get_host(parsed);
    GString *text = g_string_new(NULL);
    if (g_uri_get_user(parsed))
        g_string_append_printf(text, "%s@", g_uri_get_user(parsed));
    g_string_append_printf(text, strchr(host, ':') ? "[%s]" : "%s", host);
    if (g_uri_get_port(parsed) > 0)
        g_string_append_printf(text, ":%d", g_uri_get_port(parsed));
    return g_string_free(text, false);
}

static void add_ssh_parameters(GStrvBuilder *command, GHashTable *parameters)
{
    const char *program = g_hash_table_lookup(parameters, "command");
    const char *key_file = g_hash_table_lookup(parameters, "keyfile");
    const char *known_hosts = g_hash_table_lookup(parameters, "known_hosts");
    const char *no_verify = g_hash_table_lookup(parameters, "no_verify");

    g_strv_builder_add(command, program ? program : "ssh");
    if (key_file)
        g_strv_builder_add_many(command, "-i", key_file, NULL);
    if (known_hosts) {
        g_autofree char *option = g_strdup_printf("-oUserKnownHostsFile=\"%s\"", known_hosts);
        g_strv_builder_add(command, option);
    }
    if (no_verify && g_ascii_strtoll(no_verify, NULL, 10) != 0)
        g_strv_builder_add(command, "-oStrictHostKeyChecking=no");
}

char **libvirt_uri_ssh_command(const char *uri)
{
    g_autofree char *jump_host = libvirt_uri_jump_host(uri);
    if (!jump_host)
        return NULL;

    g_autoptr(GUri) parsed = parse(uri);
    const char *query = g_uri_get_query(parsed);
    g_autoptr(GHashTable) parameters =
        g_uri_parse_params(query ? query : "", -1, "&;", G_URI_PARAMS_CASE_INSENSITIVE, NULL);
    if (!parameters)
        return NULL;

    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *port = g_strdup_printf("%d", g_uri_get_port(parsed));

    add_ssh_parameters(command, parameters);
    g_strv_builder_add_many(command, "-T", "-enone", "-oBatchMode=yes", "-oConnectTimeout=8",
                            "-oServerAliveInterval=5", "-oClearAllForwardings=yes", NULL);
    if (g_uri_get_user(parsed))
        g_strv_builder_add_many(command, "-l", g_uri_get_user(parsed), NULL);
    if (g_uri_get_port(parsed) > 0)
        g_strv_builder_add_many(command, "-p", port, NULL);
    g_strv_builder_add_many(command, "--", g_uri_get_host(parsed), NULL);
    return g_strv_builder_end(command);
}

char *libvirt_uri_for_opening(const char *uri)
{
    g_autoptr(GUri) parsed = parse(uri);
    if (!has_host(parsed))
        return g_strdup(uri);

    g_autofree char *plain = g_uri_to_string_partial(parsed, G_URI_HIDE_PASSWORD);
    const char *query = g_uri_get_query(parsed);
    if (!g_str_has_suffix(g_uri_get_scheme(parsed), "+ssh") || (query && strstr(query, "no_tty=")))
        return g_steal_pointer(&plain);
    return g_strconcat(plain, query ? "&" : "?", "no_tty=1", NULL);
}

char *libvirt_uri_for_display(const char *uri)
{
    if (!uri || !*uri)
        return g_strdup("libvirt's default URI");

    g_autoptr(GUri) parsed = parse(uri);
    if (parsed)
        return g_uri_to_string_partial(parsed, G_URI_HIDE_PASSWORD | G_URI_HIDE_QUERY);
    return g_strdup(strchr(uri, '@') ? "the given URI" : uri);
}
