/* Opens a libvirt connection that never prints an error and never asks for a password. */
#pragma once

#include <glib.h>
#include <libvirt/libvirt.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(virConnect, virConnectClose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(virDomain, virDomainFree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(virNetwork, virNetworkFree)

/* libvirt prints errors to standard error through a handler that the whole process shares. */
typedef enum {
    LIBVIRT_SILENCE_ERRORS, /* Replace the handler, unless the program itself links libvirt. */
    LIBVIRT_KEEP_ERROR_HANDLER,
} LibvirtErrorHandling;

/* Initializes libvirt for the whole process. Call it before libvirt_open(), as often as you like,
 * from any thread. */
void libvirt_prepare(LibvirtErrorHandling handling);

/* Connects to uri, or to libvirt's default if that is NULL, and blocks meanwhile. flags are
 * virConnectFlags. A password can come only from libvirt's auth.conf. Fails with
 * REASON_UNREACHABLE, REASON_DENIED or REASON_UNTRUSTED, or with a GFileError if descriptors run
 * out. */
virConnect *libvirt_open(const char *uri, unsigned flags, GError **error);
