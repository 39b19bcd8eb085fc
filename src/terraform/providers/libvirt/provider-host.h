/* The libvirt host that a provider block names, as its resources see it.
 *
 * Throughout this folder, a function that takes the call reports its own failure there. */
#pragma once

#include <guestip.h>

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

typedef struct LibvirtProvider LibvirtProvider;

/* Does not connect yet. A NULL uri is one that is known only after apply. */
LibvirtProvider *provider_host_new(const char *uri, GuestipClient *client);
void provider_host_free(void *data);

/* Makes provider_host_free() do nothing, for the sake of a handler that is stuck in a call. */
void provider_host_keep_for_ever(const TfCall *call);

/* NULL while it is not known. */
char *provider_host_system_uri(const TfCall *call);

/* A reference to the handler's own connection, which is opened, or opened again, if need be. Only
 * the handler's thread may use it. The supervisor disconnects when the handler has returned. */
virConnect *provider_host_connect(TfCall *call);
void provider_host_disconnect(const TfCall *call);

/* See connections_silence(). */
GTimeSpan provider_host_silence(const TfCall *call);

/* The <capabilities>, which live as long as the host. */
const xmlNode *provider_host_capabilities(TfCall *call, virConnect *connection);

/* The client for waits; its default URI is the host's. */
GuestipClient *provider_host_client(const TfCall *call);

/* libvirt refuses to refresh a pool while it builds a volume, and can give two networks that are
 * defined at once the same bridge. Such steps take turns, until the locker is freed. */
GMutexLocker *provider_host_lock_storage(const TfCall *call);
GMutexLocker *provider_host_lock_networks(const TfCall *call);
