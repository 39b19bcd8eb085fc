/* Helps a provider to use libguestip: it makes the client, and converts the library's errors. */
#pragma once

#include <gio/gio.h>

#include "guestip-autoptr.h"

/* Makes the client for a provider's configure handler. It follows libvirt's events, and has not yet
 * read anything from the environment. */
GuestipClient *provider_client_new(GError **error);

/* Passes on the error of a library call. Returns false:
 *     if (!guestip_request_add_vm(request, uri, vm, &problem))
 *         return propagate_guestip_error(problem, error);                                       */
bool propagate_guestip_error(const GuestipError *problem, GError **error);
