/* Reads the server's address, the credentials and the TLS settings from the provider block and the
 * environment.
 *
 * The block has two families of arguments: Telmate's, such as pm_api_url, and bpg's, such as
 * endpoint. The family that gives the address gives the credentials too, so that a variable which
 * is meant for one server never reaches another. */
#pragma once

#include "terraform/plugin/call.h"

/* The strings are cleaned as guestip_client_set() cleans them, and NULL if they are not set. */
typedef struct {
    char *endpoint;
    const char *endpoint_argument; /* "endpoint" or "pm_api_url", for messages */
    char *token;
    char *user;
    char *password;
    char *headers;
    char *ca_file;
    char *fingerprint;
    bool insecure;
} ServerArguments;

/* Fills in server, which starts as zeros. On failure the call has an error. */
bool server_arguments_read(TfCall *call, ServerArguments *server);
void server_arguments_clear(ServerArguments *server);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ServerArguments, server_arguments_clear)
