/* Choosing which credentials may be sent to a server.
 *
 * The environment can hold several families of variables, such as PROXMOX_VE_* and PM_*, and each
 * may be meant for a different server. The secrets of a family that names a server go only to that
 * server. A family that names none serves any server that the caller gives, but not one that
 * another family gives. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The families of one back end are next to each other, with the preferred one first. */
typedef enum {
    VARIABLES_PROXMOX_VE,
    VARIABLES_PM,
    VARIABLES_VSPHERE,
    VARIABLES_GOVC,
    N_VARIABLE_FAMILIES,
} VariableFamily;

/* What one family of variables holds, or what the caller has set. A member that is not set is
 * NULL. */
typedef struct {
    char *server; /* as the user wrote it */
    char *token;
    char *user;
    char *password;
    char *headers;
} Credentials;

/* What a back end supplies about its kind of server: its range of families, and how its addresses
 * are spelled. */
typedef struct {
    VariableFamily first;
    VariableFamily last;

    /* Each of these returns the URL of the API, which is the same for all spellings of one server,
     * or fails with REASON_UNREACHABLE. The first takes a guestip URI. The second takes the value
     * of a setting or variable, or NULL if no server is set. */
    char *(*url_of_uri)(const char *uri, GError **error);
    char *(*url_of_setting)(const char *server, GError **error);
} ServerKind;

/* What the user has said about servers of one kind. The strings are borrowed. */
typedef struct {
    const ServerKind *kind;
    Credentials given;              /* set by the caller, and good for any server */
    const Credentials *environment; /* indexed by VariableFamily */
} CredentialSources;

/* Returns the URL of the API that a URI leads to. A URI with no host, such as "proxmox://", means
 * the server that the caller has set, or else that of the first family that names one. */
char *credentials_server_url(const CredentialSources *sources, const char *uri, GError **error);

/* Fills in chosen with the credentials that may be sent to that URI. Its strings are borrowed from
 * sources. Fails with REASON_DENIED if there are credentials, but all of them belong to other
 * servers. */
bool credentials_choose(const CredentialSources *sources, const char *uri, Credentials *chosen,
                        GError **error);
