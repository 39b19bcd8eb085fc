/* Translates the connection URIs of terraform-provider-libvirt into libvirt's. */
#include "terraform/wait/libvirt-provider-uri.h"

#include "util/reason.h"
#include "util/text.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static gboolean append_variable(const GMatchInfo *match, GString *result, void *data)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    const char *value = g_getenv(name);

    g_string_append(result, value ? value : "");
    return false;
}

/* Expands $NAME, ${NAME} and a leading "~/". */
static char *expand_path(const char *path)
{
    g_autoptr(GRegex) variable = g_regex_new("\\$(?|\\{(\\w+)\\}|(\\w+))", G_REGEX_RAW, 0, NULL);
    g_autofree char *expanded =
        g_regex_replace_eval(variable, path, -1, 0, 0, append_variable, NULL, NULL);

    if (g_str_has_prefix(expanded, "~/"))
        return g_build_filename(g_get_home_dir(), expanded + 2, NULL);
    return g_steal_pointer(&expanded);
}

static void set_parameter(GHashTable *parameters, const char *name, char *value)
{
    g_hash_table_insert(parameters, g_strdup(name), value);
}

static void move_path(GHashTable *parameters, const char *from, const char *to)
{
    const char *path = g_hash_table_lookup(parameters, from);
    char *expanded = path && *path ? expand_path(path) : NULL;

    g_hash_table_remove(parameters, from);
    if (expanded)
        set_parameter(parameters, to, expanded);
}

/* That provider takes "?no_verify" with no value for yes. Anything but a clear yes keeps the
 * check. */
static bool says_yes(const char *value)
{
    static const char *const words[] = { "", "1", "true", "yes", "on", NULL };
    g_autofree char *word = value ? g_ascii_strdown(value, -1) : NULL;

    return word && g_strv_contains(words, word);
}

/* Rewrites the SSH parameters, and returns the libvirt transport that can honour them. "+ssh" runs
 * the ssh program and so follows all of the user's SSH configuration. It is preferred, but libvirt
 * can give it neither a password nor a file of known hosts. A password needs "+libssh2", because
 * with "+libssh" libvirt hangs on a wrong one. */
static const char *translate_ssh(GHashTable *parameters, bool has_password)
{
    const char *methods = g_hash_table_lookup(parameters, "sshauth");
    const bool by_password = has_password && methods && strstr(methods, "ssh-password");
    const bool unverified =
        says_yes(g_hash_table_lookup(parameters, "no_verify")) ||
        g_strcmp0(g_hash_table_lookup(parameters, "known_hosts_verify"), "ignore") == 0;

    move_path(parameters, "keyfile", "keyfile");
    move_path(parameters, "knownhosts", "known_hosts");
    g_hash_table_remove(parameters, "no_verify");
    g_hash_table_remove(parameters, "known_hosts_verify");

    if (!by_password && (unverified || !g_hash_table_contains(parameters, "known_hosts"))) {
        g_hash_table_remove(parameters, "sshauth");
        g_hash_table_remove(parameters, "known_hosts");
        if (unverified)
            set_parameter(parameters, "no_verify", g_strdup("1"));
        return "+ssh";
    }

    g_autoptr(GString) renamed = g_string_new(methods && *methods ? methods : "agent,privkey");
    g_string_replace(renamed, "ssh-password", "password", 0);
    set_parameter(parameters, "sshauth", g_strdup(renamed->str));
    set_parameter(parameters, "known_hosts_verify", g_strdup(unverified ? "ignore" : "normal"));
    return by_password ? "+libssh2" : "+libssh";
}

/* A URI may be quoted in messages, so the password is moved to an auth.conf, where libvirt looks
 * for one. The file is only in memory, and is never closed, since the process may connect again. */
static bool move_password(GHashTable *parameters, const char *escaped, GError **error)
{
    g_autofree char *password = g_uri_unescape_string(escaped, NULL);
    g_autoptr(GKeyFile) settings = g_key_file_new();
    size_t size = 0;

    g_key_file_set_string(settings, "auth-ssh-default", "credentials", "uri");
    g_key_file_set_string(settings, "credentials-uri", "password", password ? password : escaped);

    g_autofree char *text = g_key_file_to_data(settings, &size, NULL);
    const int fd = memfd_create("auth.conf", MFD_CLOEXEC);
    if (fd < 0 || write(fd, text, size) != (ssize_t)size) {
        g_set_error(error, USAGE_ERROR, 0, "Cannot pass the password on: %s.", g_strerror(errno));
        return false;
    }
    set_parameter(parameters, "authfile", g_strdup_printf("/proc/self/fd/%d", fd));
    return true;
}

static char *format_query(GHashTable *parameters)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(parameters), (GCompareFunc)strcmp);
    GString *query = g_string_new(NULL);

    for (const GList *name = names; name; name = name->next) {
        if (query->len)
            g_string_append_c(query, '&');
        g_string_append_uri_escaped(query, name->data, NULL, false);
        g_string_append_c(query, '=');
        g_string_append_uri_escaped(query, g_hash_table_lookup(parameters, name->data), "/,",
                                    false);
    }
    return g_string_free(query, query->len == 0);
}

/* Unlike g_uri_parse_params(), this takes a name with no value, as in "?no_verify". */
static GHashTable *parse_query(const char *query)
{
    g_autoptr(GHashTable) table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) pairs = g_strsplit(query ? query : "", "&", -1);

    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) parts = g_strsplit(*pair, "=", 2);
        if (!parts[0])
            continue;
        char *value = g_uri_unescape_string(parts[1] ? parts[1] : "", NULL);
        if (!value)
            return NULL;
        set_parameter(table, parts[0], value);
    }
    return g_steal_pointer(&table);
}

char *libvirt_provider_uri_translate(const char *text, GError **error)
{
    g_autofree char *trimmed = text_trimmed(text);
    const char *scheme = g_uri_peek_scheme(trimmed);
    if (!scheme || !g_str_has_suffix(scheme, "+ssh"))
        return g_steal_pointer(&trimmed);

    const GUriFlags flags =
        G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED;
    g_autoptr(GUri) uri = g_uri_parse(trimmed, flags, NULL);
    g_autoptr(GHashTable) parameters = uri ? parse_query(g_uri_get_query(uri)) : NULL;
    if (!parameters) {
        g_set_error(error, USAGE_ERROR, 0,
                    "It is not a URI like qemu+ssh://user@host/system. Special characters in a "
                    "password or parameter need %%-escapes.");
        return NULL;
    }

    const char *password = g_uri_get_password(uri);
    const char *transport = translate_ssh(parameters, password != NULL);
    if (g_str_equal(transport, "+libssh2") && !move_password(parameters, password, error))
        return NULL;

    g_autofree char *query = format_query(parameters);
    g_autoptr(GString) new_scheme = g_string_new(scheme);
    g_string_replace(new_scheme, "+ssh", transport, 1);
    return g_uri_join_with_user(flags, new_scheme->str, g_uri_get_user(uri), NULL, NULL,
                                g_uri_get_host(uri), g_uri_get_port(uri), g_uri_get_path(uri),
                                query, NULL);
}
