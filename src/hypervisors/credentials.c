/* Choosing which credentials may be sent to a server. */
#include "hypervisors/credentials.h"

#include "util/reason.h"

#include <string.h>

static const struct {
    const char *pattern;
    const char *server_variable;
} family_names[N_VARIABLE_FAMILIES] = {
    [VARIABLES_PROXMOX_VE] = { "PROXMOX_VE_*", "PROXMOX_VE_ENDPOINT" },
    [VARIABLES_PM] = { "PM_*", "PM_API_URL" },
    [VARIABLES_VSPHERE] = { "VSPHERE_*", "VSPHERE_SERVER" },
    [VARIABLES_GOVC] = { "GOVC_*", "GOVC_URL" },
};

/* The server that credentials are being chosen for. */
typedef struct {
    const CredentialSources *sources;
    const char *url;
    bool is_from_environment;
} Server;

static bool uri_has_no_host(const char *uri)
{
    const char *rest = strchr(uri, ':');
    return rest && rest[1 + strspn(rest + 1, "/")] == '\0';
}

char *credentials_server_url(const CredentialSources *sources, const char *uri, GError **error)
{
    const ServerKind *kind = sources->kind;
    const char *server = sources->given.server;

    if (!uri_has_no_host(uri))
        return kind->url_of_uri(uri, error);

    for (VariableFamily family = kind->first; !server && family <= kind->last; family++)
        server = sources->environment[family].server;
    return kind->url_of_setting(server, error);
}

static bool names_server(const Credentials *family, const Server *server)
{
    g_autofree char *url =
        family->server ? server->sources->kind->url_of_setting(family->server, NULL) : NULL;
    return g_strcmp0(url, server->url) == 0;
}

static bool has_credentials(const Credentials *family)
{
    return family->token || family->user || family->password;
}

/* Returns how well a family suits the server. Higher is better, and 0 means that it must not be
 * used. A family that names this server beats one that names none. After that, a token beats a
 * user, and a user beats a password alone. */
static int rank_family(const Credentials *family, const Server *server)
{
    const bool needs_only_password = server->sources->given.user != NULL;
    int rank = family->password ? 1 : 0;

    if (!needs_only_password && family->user)
        rank = 2;
    if (!needs_only_password && family->token)
        rank = 3;

    if (rank > 0 && names_server(family, server))
        return rank + 3;
    return family->server || server->is_from_environment ? 0 : rank;
}

static const Credentials *best_family(const Server *server)
{
    const ServerKind *kind = server->sources->kind;
    const Credentials *best = NULL;
    int best_rank = 0;

    for (VariableFamily family = kind->first; family <= kind->last; family++) {
        const Credentials *each = &server->sources->environment[family];
        const int rank = rank_family(each, server);

        if (rank > best_rank) {
            best = each;
            best_rank = rank;
        }
    }
    return best;
}

/* Only PM_* has a variable for a reverse proxy's headers. If that is the only one of its variables
 * that is set, the headers go with the other family's credentials. */
static char *choose_headers(const Server *server, const Credentials *in_use)
{
    const ServerKind *kind = server->sources->kind;

    for (VariableFamily family = kind->first; family <= kind->last; family++) {
        const Credentials *each = &server->sources->environment[family];
        const bool has_only_headers = !each->server && !has_credentials(each);

        if (each->headers && (each == in_use || has_only_headers || names_server(each, server)))
            return each->headers;
    }
    return NULL;
}

/* Fails if the environment has credentials that were held back from this server. If it has none at
 * all, this succeeds, so that the back end can say which variables to set. */
static bool check_withheld(const Server *server, GError **error)
{
    const ServerKind *kind = server->sources->kind;

    for (VariableFamily family = kind->first; family <= kind->last; family++) {
        const Credentials *each = &server->sources->environment[family];
        if (!has_credentials(each) || names_server(each, server) ||
            (!each->server && !server->is_from_environment))
            continue;

        g_set_error(error, REASON_ERROR, REASON_DENIED,
                    "The credentials in %s are not sent to %s, because %s %s. Set that variable to "
                    "this server if they are meant for it.",
                    family_names[family].pattern, server->url, family_names[family].server_variable,
                    each->server ? "names another server"
                                 : "is not set, and another family of variables gave the address");
        return false;
    }
    return true;
}

bool credentials_choose(const CredentialSources *sources, const char *uri, Credentials *chosen,
                        GError **error)
{
    g_autofree char *url = credentials_server_url(sources, uri, error);
    if (!url)
        return false;

    const Server server = { sources, url, uri_has_no_host(uri) && !sources->given.server };
    *chosen = sources->given;

    const bool is_complete = chosen->token || (chosen->user && chosen->password);
    const Credentials *family = best_family(&server);
    if (!chosen->headers)
        chosen->headers = choose_headers(&server, family);
    if (is_complete)
        return true;
    if (!family)
        return check_withheld(&server, error);

    /* A user that the caller set must not lose to a token that happens to be around. */
    if (!chosen->user) {
        chosen->token = family->token;
        chosen->user = family->user;
    }
    if (!chosen->password)
        chosen->password = family->password;
    return true;
}
