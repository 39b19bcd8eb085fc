/* The little that the engine knows of URIs; the rest is each back end's business. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether text is meant as a URI rather than as a VM's name. */
bool uri_has_scheme(const char *text);

/* Refuses one with a password in it, without quoting it. Fails with USAGE_ERROR. */
bool uri_check(const char *uri, GError **error);

/* These two take NULL for libvirt's default. */
const char *uri_backend_name(const char *uri);

/* Whether the URI is one VM's socket, which needs no name and comes and goes with the VM. */
bool uri_is_socket(const char *uri);

/* As copied from a browser. libvirt would take it for one of its own, and blame its own settings.
 */
bool uri_is_web_address(const char *uri);
