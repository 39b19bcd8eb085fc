/* Takes libvirt URIs apart, and rewrites them. Each function also accepts NULL, and text that is
 * not a URI, such as one of libvirt's aliases. */
#pragma once

#include <stdbool.h>

/* Whether the URI has a host, as qemu+ssh://kvm1/system has and qemu:///system has not. */
bool libvirt_uri_names_host(const char *uri);

/* Whether the scheme is none that libvirt is known to have. A newer libvirt may have it, so use
 * this only to word an error. */
bool libvirt_uri_names_unknown_driver(const char *uri);

/* Gives "[USER@]HOST[:PORT]" if the transport is SSH, and otherwise NULL. */
char *libvirt_uri_jump_host(const char *uri);

/* Gives an ssh command, up to and including the destination, that logs in as libvirt would and
 * never asks a question. Gives NULL unless the transport is SSH. */
char **libvirt_uri_ssh_command(const char *uri);

/* Gives the URI to pass to libvirt. It has no password, which libvirt might quote in an error, and
 * it tells ssh to fail where it would have asked a question on the terminal. */
char *libvirt_uri_for_opening(const char *uri);

/* Gives the URI to show in a message, without its password and its parameters. */
char *libvirt_uri_for_display(const char *uri);
