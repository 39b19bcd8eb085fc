/* Which credentials go to which server.
 *
 * The environment can hold several families of variables, such as PROXMOX_VE_* and PM_*, and each
 * may be meant for a server of its own. A family's secrets go only to that server. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A back end's families stand together, and the first is preferred. */
typedef enum {
    VARIABLES_PROXMOX_VE,
    VARIABLES_PM,
    VARIABLES_VSPHERE,
    VARIABLES_GOVC,
    N_VARIABLE_FAMILIES,
} VariableFamily;

/* What one family of variables holds, or what the caller has set. NULL is unset. */
typedef struct {
    char *server; /* as it was written */
    char *token;
    char *user;
    char *password;
    char *headers;
} Credentials;

/* What a back end tells about its kind of server. */
typedef struct {
    VariableFamily first;
    VariableFamily last;

    /* Each gives the URL of the API, which is the same for all spellings of one server, or fails
     * with REASON_UNREACHABLE. The second gets NULL if no server is set. */
    char *(*url_of_uri)(const char *uri, GError **error);
    char *(*url_of_setting)(const char *server, GError **error);
} ServerKind;

/* What the user has said about servers of one kind. The strings are borrowed. */
typedef struct {
    const ServerKind *kind;
    Credentials given;              /* by the caller, for any server */
    const Credentials *environment; /* by VariableFamily */
} CredentialSources;

/* The URL that a URI leads to. One with no host, such as "proxmox://", means the server that the
 * caller has set, or else that of the first family which names one. */
char *credentials_server_url(const CredentialSources *sources, const char *uri, GError **error);

/* Chooses what may be sent to that URI, and borrows it from sources. Fails with REASON_DENIED if
 * all the credentials that there are belong to other servers. */
bool credentials_choose(const CredentialSources *sources, const char *uri, Credentials *chosen,
                        GError **error);
