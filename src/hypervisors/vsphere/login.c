/* Chooses the server and the credentials for a vsphere:// URI. No message here quotes a
 * credential. */
#include "hypervisors/vsphere/login.h"

#include "http/http.h"
#include "hypervisors/vsphere/soap.h"

#include <string.h>

enum {
    HTTPS_PORT = 443
};

static char *url_of_uri(const char *uri, GError **error)
{
    g_autofree char *base = http_base_url(uri, HTTPS_PORT, error);
    return base ? g_strconcat(base, g_str_has_suffix(base, "/sdk") ? "" : "/sdk", NULL) : NULL;
}

static const char *find_server_problem(const char *server)
{
    if (!server)
        return "The URI has no host. Give one, or set VSPHERE_SERVER or GOVC_URL.";
    if (strchr(server, '@'))
        return "The address in VSPHERE_SERVER or GOVC_URL has an '@'. Give the user name and the "
               "password in their own variables.";
    if (strstr(server, "://") && g_ascii_strncasecmp(server, "https://", strlen("https://")) != 0)
        return "VSPHERE_SERVER or GOVC_URL must be a host, or a URL that starts with \"https://\".";
    return NULL;
}

static char *url_of_variable(const char *server, GError **error)
{
    const char *problem = find_server_problem(server);
    if (problem) {
        g_set_error_literal(error, REASON_ERROR, REASON_UNREACHABLE, problem);
        return NULL;
    }

    g_autofree char *url = g_strconcat(strstr(server, "://") ? "" : "https://", server, NULL);
    return url_of_uri(url, error);
}

static CredentialSources sources_of(const Settings *settings)
{
    static const ServerKind kind = { VARIABLES_VSPHERE, VARIABLES_GOVC, url_of_uri,
                                     url_of_variable };
    const Credentials given = {
        .user = settings->values[GUESTIP_SETTING_VSPHERE_USER],
        .password = settings->values[GUESTIP_SETTING_VSPHERE_PASSWORD],
    };
    return (CredentialSources){ &kind, given, settings->environment };
}

char *vsphere_url(const char *uri, const Settings *settings, GError **error)
{
    const CredentialSources sources = sources_of(settings);
    return credentials_server_url(&sources, uri, error);
}

static const char *find_login_problem(const Credentials *login)
{
    if (!login->user && !login->password)
        return "There are no credentials for vSphere. Set VSPHERE_USER and VSPHERE_PASSWORD.";
    if (!login->user)
        return "There is a password but no user name. Set VSPHERE_USER beside VSPHERE_PASSWORD, "
               "or GOVC_USERNAME beside GOVC_PASSWORD.";
    if (!login->password)
        return "There is a user name but no password. Set VSPHERE_PASSWORD beside VSPHERE_USER, "
               "or GOVC_PASSWORD beside GOVC_USERNAME.";
    if (!vsphere_soap_can_carry(login->user) || !vsphere_soap_can_carry(login->password))
        return "The user name or password has a control character, or is not UTF-8, so it cannot "
               "be sent to vSphere.";
    return NULL;
}

bool vsphere_choose_login(const char *uri, const Settings *settings, Credentials *login,
                          GError **error)
{
    const CredentialSources sources = sources_of(settings);
    if (!credentials_choose(&sources, uri, login, error))
        return false;

    const char *problem = find_login_problem(login);
    if (problem)
        g_set_error_literal(error, REASON_ERROR, REASON_DENIED, problem);
    return !problem;
}
