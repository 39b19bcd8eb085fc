/* Checks on what the user wrote, before it goes into a URL or a header. */
#include "http/http.h"

#include "util/reason.h"

#include <string.h>

/* A name may have letters outside ASCII, which libcurl converts. */
static bool is_host(const char *host)
{
    if (g_hostname_is_ip_address(host))
        return true;
    for (const char *c = host; *c; c++) {
        if (!g_ascii_isalnum(*c) && !strchr("-._", *c) && (unsigned char)*c < 0x80)
            return false;
    }
    return true;
}

static const char *find_problem(GUri *uri)
{
    const char *host = g_uri_get_host(uri);

    if (!host || !*host)
        return "it has no host";
    if (!is_host(host))
        return "its host has a character that no host name has";
    if (g_uri_get_port(uri) == 0)
        return "its port is 0";
    if (g_uri_get_query(uri) || g_uri_get_fragment(uri))
        return "nothing may follow its path";
    return NULL;
}

static char *join_base_url(GUri *uri, int default_port)
{
    const int port = g_uri_get_port(uri) < 0 ? default_port : g_uri_get_port(uri);
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    g_autofree char *path =
        g_uri_escape_string(g_uri_get_path(uri), G_URI_RESERVED_CHARS_ALLOWED_IN_PATH "%", false);

    while (g_str_has_suffix(path, "/"))
        path[strlen(path) - 1] = '\0';
    return g_uri_join(G_URI_FLAGS_ENCODED_PATH, "https", NULL, host, port, path, NULL, NULL);
}

char *http_base_url(const char *text, int default_port, GError **error)
{
    if (strchr(text, '@')) {
        g_set_error(error, REASON_ERROR, REASON_UNREACHABLE,
                    "The URI has an '@'. Give credentials in the environment, not in the URI.");
        return NULL;
    }

    g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_ENCODED_PATH, NULL);
    const char *problem = uri ? find_problem(uri) : "its host, port or path is malformed";
    if (problem) {
        /* The query is not shown, since people put secrets there too. */
        const int shown = (int)strcspn(text, "?");
        g_set_error(error, REASON_ERROR, REASON_UNREACHABLE, "Cannot use the URI \"%.*s%s\": %s.",
                    shown, text, text[shown] ? "?..." : "", problem);
        return NULL;
    }
    return join_base_url(uri, default_port);
}

bool http_header_is_valid(const char *name, const char *value)
{
    for (const char *c = name; *c; c++) {
        if (!g_ascii_isalnum(*c) && !strchr("!#$%&'*+-.^_`|~", *c))
            return false;
    }
    for (const char *c = value; *c; c++) {
        if (g_ascii_iscntrl(*c) && *c != '\t')
            return false;
    }
    return *name != '\0';
}
