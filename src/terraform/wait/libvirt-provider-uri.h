/* Connection URIs as terraform-provider-libvirt spells them. It has an SSH client of its own, with
 * parameters that libvirt's client knows by other names or not at all. */
#pragma once

#include <glib.h>

/* The URI that makes libvirt's client connect the same way. One that is in libvirt's spelling
 * already keeps its meaning. Neither it nor an error holds the password. */
char *libvirt_provider_uri_translate(const char *text, GError **error);
