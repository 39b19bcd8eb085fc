/* What the engine needs to know of a URI. */
#include "engine/uri-scheme.h"

#include "util/reason.h"

#include <string.h>

/* libvirt has too many schemes to list, so it gets all the others. */
static const char *const schemes[] = { "proxmox", "qga", "vsphere" };

/* g_uri_peek_scheme() is not used, because it keeps each scheme for ever. Every VM name with a ':'
 * would leak. */
static char *scheme_of(const char *text)
{
    g_autofree char *as_written = text ? g_uri_parse_scheme(text) : NULL;
    return as_written ? g_ascii_strdown(as_written, -1) : NULL;
}

bool uri_has_scheme(const char *text)
{
    g_autofree char *scheme = scheme_of(text);
    const char *colon = strchr(text, ':');

    return scheme &&
           (g_str_has_prefix(colon, "://") || strcmp(uri_backend_name(text), "libvirt") != 0);
}

static bool has_password(const char *authority)
{
    const char *at = g_strrstr_len(authority, (gssize)strcspn(authority, "/?#"), "@");
    return at && strcspn(authority, ":") < (size_t)(at - authority);
}

/* People do not escape a '/', '?' or '#' in a password. So any ':' that comes before the path and
 * has an '@' after it counts, unless it starts a port or lies in an IPv6 address. */
static bool has_unescaped_password(const char *authority)
{
    const char *colon = authority + strcspn(authority, ":/?#[");
    if (*colon != ':' || !strchr(colon, '@'))
        return false;

    const size_t digits = strspn(colon + 1, "0123456789");
    return digits == 0 || !strchr("/?#", colon[1 + digits]);
}

/* A Proxmox token, USER@REALM!NAME=SECRET, has no ':'. It is recognised by its '=', which no host
 * name has. */
static bool has_token(const char *authority)
{
    return authority[strcspn(authority, "=/?#")] == '=';
}

static bool has_secret(const char *uri)
{
    const char *separator = strstr(uri, "://");
    if (!separator)
        return false;

    const char *authority = separator + strlen("://");
    return has_password(authority) || has_unescaped_password(authority) || has_token(authority);
}

bool uri_check(const char *uri, GError **error)
{
    if (*uri == '\0')
        return refuse_usage(error, uri, "is not a URI");
    if (!has_secret(uri))
        return true;

    g_set_error(
        error, USAGE_ERROR, 0,
        "a URI must not hold a password or token, since it is shown in messages; give credentials "
        "in the environment or the settings");
    return false;
}

const char *uri_backend_name(const char *uri)
{
    g_autofree char *scheme = scheme_of(uri);

    for (size_t i = 0; scheme && i < G_N_ELEMENTS(schemes); i++) {
        if (strcmp(scheme, schemes[i]) == 0)
            return schemes[i];
    }
    return "libvirt";
}

bool uri_is_socket(const char *uri)
{
    return strcmp(uri_backend_name(uri), "qga") == 0;
}

bool uri_is_web_address(const char *uri)
{
    g_autofree char *scheme = scheme_of(uri);
    return g_strcmp0(scheme, "https") == 0 || g_strcmp0(scheme, "http") == 0;
}
