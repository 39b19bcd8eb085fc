/* An account says where Proxmox's API is, and with which credentials requests go there. */
#pragma once

#include <glib.h>

/* Credentials as the user gave them. Each may be NULL, and a token wins over a user. */
typedef struct {
    const char *token; /* USER@REALM!NAME=SECRET */
    const char *user;  /* USER@REALM */
    const char *password;
    const char *headers; /* NAME,VALUE[,NAME,VALUE]..., for a proxy in front of the server */
} ProxmoxCredentials;

typedef struct {
    char *url;          /* ends in "/api2/json" */
    GPtrArray *headers; /* sent with every request: the token, and the headers for a proxy */
    char *name;         /* the name of the token or the user, which messages may show */
    char *password;     /* NULL if there is a token */
    GPtrArray *secrets; /* strings to hide when a server's reply is quoted */
} ProxmoxAccount;

/* Gives the API's URL for a URI such as "proxmox://pve.lan", whose port defaults to 8006. Fails
 * with REASON_UNREACHABLE. */
char *proxmox_url_of_uri(const char *uri, GError **error);

/* Gives the API's URL for an endpoint such as "https://pve.lan:8006/", with or without
 * "/api2/json". Fails with REASON_UNREACHABLE, also if endpoint is NULL. */
char *proxmox_url_of_endpoint(const char *endpoint, GError **error);

/* Takes a URL from one of the functions above. Fails with REASON_DENIED if the credentials are
 * missing or malformed. It makes no contact with the server. */
ProxmoxAccount *proxmox_account_new(const char *url, const ProxmoxCredentials *credentials,
                                    GError **error);
void proxmox_account_free(ProxmoxAccount *account);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProxmoxAccount, proxmox_account_free)
