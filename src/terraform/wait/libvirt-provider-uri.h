/* Translates the connection URIs of dmacvicar/terraform-provider-libvirt. That provider has an SSH
 * client of its own, with parameters that libvirt knows by other names or not at all. */
#pragma once

#include <glib.h>

/* Returns a URI that makes libvirt connect in the same way. A URI that is already in libvirt's
 * spelling keeps its meaning. Neither the result nor an error holds the password. */
char *libvirt_provider_uri_translate(const char *text, GError **error);
