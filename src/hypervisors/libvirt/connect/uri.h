/* What a libvirt URI says about where the hypervisor is. Each function takes NULL, and text that is
 * no URI, such as an alias. */
#pragma once

#include <stdbool.h>

bool libvirt_uri_names_host(const char *uri);

/* Only good for advice: a newer libvirt may have the driver. */
bool libvirt_uri_names_unknown_driver(const char *uri);

/* "[USER@]HOST[:PORT]" if the transport is SSH; else NULL. */
char *libvirt_uri_jump_host(const char *uri);

/* The ssh program and its arguments, up to the destination, that log in as libvirt does and never
 * ask a question; NULL unless the transport is SSH. */
char **libvirt_uri_ssh_command(const char *uri);

/* Without the password, which libvirt might quote, and with ssh told to fail where it would have
 * asked a question on the terminal. */
char *libvirt_uri_for_opening(const char *uri);

/* For messages: without a password or parameters. */
char *libvirt_uri_for_display(const char *uri);
