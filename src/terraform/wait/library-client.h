/* The library as the providers use it. */
#pragma once

#include <gio/gio.h>

#include "guestip-autoptr.h"

/* A client for a provider's configure handler. It follows libvirt's events, and has read nothing
 * from the environment. */
GuestipClient *provider_client_new(GError **error);

/* Passes on the error of a library call. Returns false:
 *     if (!guestip_request_add_vm(request, uri, vm, &problem))
 *         return propagate_guestip_error(problem, error);                                       */
bool propagate_guestip_error(const GuestipError *problem, GError **error);
