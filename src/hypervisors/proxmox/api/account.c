/* Checks the form of Proxmox's address and credentials. No message here quotes a credential. */
#include "hypervisors/proxmox/api/account.h"

#include "http/http.h"
#include "util/reason.h"

#include <string.h>

enum {
    PROXMOX_PORT = 8006,
    HTTPS_PORT = 443,
};

static const char api_path[] = "/api2/json";

static char *api_url(const char *text, int default_port, GError **error)
{
    g_autofree char *base = http_base_url(text, default_port, error);
    return base ? g_strconcat(base, g_str_has_suffix(base, api_path) ? "" : api_path, NULL) : NULL;
}

char *proxmox_url_of_uri(const char *uri, GError **error)
{
    return api_url(uri, PROXMOX_PORT, error);
}

char *proxmox_url_of_endpoint(const char *endpoint, GError **error)
{
    if (!endpoint) {
        g_set_error(error, REASON_ERROR, REASON_UNREACHABLE,
                    "The URI has no host. Give one, or set PROXMOX_VE_ENDPOINT or PM_API_URL.");
        return NULL;
    }
    if (g_ascii_strncasecmp(endpoint, "https://", strlen("https://")) != 0) {
        g_set_error(error, REASON_ERROR, REASON_UNREACHABLE,
                    "The Proxmox endpoint (PROXMOX_VE_ENDPOINT or PM_API_URL) must start with "
                    "\"https://\".");
        return NULL;
    }
    return api_url(endpoint, HTTPS_PORT, error);
}

static bool read_proxy_headers(ProxmoxAccount *account, const char *text, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text ? text : "", ",", -1);

    for (size_t i = 0; words[i]; i += 2) {
        const char *name = g_strstrip(words[i]);
        const char *value = words[i + 1] ? g_strstrip(words[i + 1]) : "";

        if (!*value || !http_header_is_valid(name, value)) {
            g_set_error(error, REASON_ERROR, REASON_DENIED,
                        "Header %zu of PM_HTTP_HEADERS is malformed: the form is "
                        "NAME,VALUE[,NAME,VALUE]...",
                        i / 2 + 1);
            return false;
        }
        g_ptr_array_add(account->headers, g_strdup_printf("%s: %s", name, value));
        g_ptr_array_add(account->secrets, g_strdup(value));
    }
    return true;
}

static bool read_token(ProxmoxAccount *account, const char *token, GError **error)
{
    /* The server's manual shows tokens with this in front. */
    static const char prefix[] = "PVEAPIToken=";
    static const char form[] = "^[^[:space:][:cntrl:]:/]+@[\\w.-]+![\\w.-]+=[^[:^graph:]=\"']+\\z";

    if (g_str_has_prefix(token, prefix))
        token += strlen(prefix);
    if (!g_regex_match_simple(form, token, G_REGEX_RAW, 0)) {
        g_set_error(error, REASON_ERROR, REASON_DENIED,
                    "The API token is malformed: its form is USER@REALM!NAME=SECRET, with no "
                    "spaces or quotes. Check PROXMOX_VE_API_TOKEN, or PM_API_TOKEN_ID and "
                    "PM_API_TOKEN_SECRET; in a shell, the '!' needs single quotes.");
        return false;
    }

    const char *equals = strrchr(token, '=');
    account->name = g_strndup(token, equals - token);
    g_ptr_array_add(account->headers, g_strconcat("Authorization: ", prefix, token, NULL));
    g_ptr_array_add(account->secrets, g_strdup(equals + 1));
    return true;
}

static bool read_login(ProxmoxAccount *account, const char *user, const char *password,
                       GError **error)
{
    const char *problem = NULL;

    if (!user && !password)
        problem = "There are no credentials for Proxmox. Set PROXMOX_VE_API_TOKEN, or "
                  "PROXMOX_VE_USERNAME and PROXMOX_VE_PASSWORD.";
    else if (!user)
        problem = "There is a password but no user name. Set PROXMOX_VE_USERNAME beside "
                  "PROXMOX_VE_PASSWORD, or PM_USER beside PM_PASS.";
    else if (!password)
        problem = "There is a user name but no password. Set PROXMOX_VE_PASSWORD beside "
                  "PROXMOX_VE_USERNAME, or PM_PASS beside PM_USER.";
    else if (!strchr(user, '@'))
        problem = "The user name has no realm. Write it as USER@REALM, such as root@pam.";
    if (problem) {
        g_set_error_literal(error, REASON_ERROR, REASON_DENIED, problem);
        return false;
    }

    account->name = g_strdup(user);
    account->password = g_strdup(password);
    g_ptr_array_add(account->secrets, g_strdup(password));
    return true;
}

static bool read_credentials(ProxmoxAccount *account, const ProxmoxCredentials *credentials,
                             GError **error)
{
    if (credentials->token)
        return read_token(account, credentials->token, error);
    return read_login(account, credentials->user, credentials->password, error);
}

ProxmoxAccount *proxmox_account_new(const char *url, const ProxmoxCredentials *credentials,
                                    GError **error)
{
    g_autoptr(ProxmoxAccount) account = g_new0(ProxmoxAccount, 1);
    account->url = g_strdup(url);
    account->headers = g_ptr_array_new_with_free_func(g_free);
    account->secrets = g_ptr_array_new_with_free_func(g_free);

    if (!read_proxy_headers(account, credentials->headers, error) ||
        !read_credentials(account, credentials, error))
        return NULL;
    return g_steal_pointer(&account);
}

void proxmox_account_free(ProxmoxAccount *account)
{
    g_free(account->url);
    g_ptr_array_unref(account->headers);
    g_free(account->name);
    g_free(account->password);
    g_ptr_array_unref(account->secrets);
    g_free(account);
}
