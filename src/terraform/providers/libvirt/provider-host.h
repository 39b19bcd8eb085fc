/* The libvirt host that a provider block names. The block's resources share its connections, its
 * capabilities and its locks through the LibvirtProvider in call->provider. */
#pragma once

#include <guestip.h>

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

typedef struct LibvirtProvider LibvirtProvider;

/* Takes over the client, and does not connect yet. `uri` is NULL if it is known only after
 * apply. */
LibvirtProvider *provider_host_new(const char *uri, GuestipClient *client);
void provider_host_free(void *data);

/* Makes provider_host_free() do nothing, because a handler that is stuck in a libvirt call still
 * uses the provider. */
void provider_host_keep_for_ever(const TfCall *call);

/* If the provider's URI ends in /session, returns the same URI with /system. Otherwise returns
 * NULL. */
char *provider_host_system_uri(const TfCall *call);

/* Returns a reference to the handler's own connection, and opens or reopens that if need be. Only
 * the handler's thread may use it. */
virConnect *provider_host_connect(TfCall *call);

/* Gives the connection back to the pool. handler-thread.c calls this when the handler has
 * returned. */
void provider_host_disconnect(const TfCall *call);

/* Whether any handler has connected to the host since the provider was started. */
bool provider_host_was_reached(const TfCall *call);

/* Returns how long the host has failed to answer, or 0 if it answers. This never blocks. */
GTimeSpan provider_host_silence(const TfCall *call);

/* Returns the host's <capabilities>. They are fetched once, and live as long as the provider. */
const xmlNode *provider_host_capabilities(TfCall *call, virConnect *connection);

/* Returns the guestip client with which domains wait. Its default URI is the provider's. */
GuestipClient *provider_host_client(const TfCall *call);

/* libvirt refuses to refresh a pool while it builds a volume, and can give two networks that are
 * defined at once the same bridge. Such steps take turns, until the locker is freed. */
GMutexLocker *provider_host_lock_storage(const TfCall *call);
GMutexLocker *provider_host_lock_networks(const TfCall *call);
