/* What the engine needs to know of a URI: which back end it is for, and whether it is safe to show.
 * Each back end parses the rest itself. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether text is meant as a URI rather than as a VM's name. */
bool uri_has_scheme(const char *text);

/* Fails with USAGE_ERROR if the URI is empty, or holds a password or token. The message does not
 * quote the secret. */
bool uri_check(const char *uri, GError **error);

/* Returns the name of the URI's back end. Here and below, NULL stands for libvirt's default URI. */
const char *uri_backend_name(const char *uri);

/* Whether the URI is one VM's socket, which needs no name and comes and goes with the VM. */
bool uri_is_socket(const char *uri);

/* Whether the URI starts with http: or https:, as one copied from a browser does. libvirt would
 * take it for one of its own, and give a misleading error. */
bool uri_is_web_address(const char *uri);
