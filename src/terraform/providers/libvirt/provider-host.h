/* The libvirt host that a provider block names, as its resources see it.
 *
 * Throughout this folder, a function that takes the call reports its own failure there. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

#include <guestip.h>
#include <libvirt/virterror.h>

typedef struct LibvirtProvider LibvirtProvider;

/* Does not connect yet. A NULL uri is one that is known only after apply. */
LibvirtProvider *provider_host_new(const char *uri, GuestipClient *client);
void provider_host_free(void *data);

/* Makes provider_host_free() do nothing, for the sake of a handler that is stuck in a call. */
void provider_host_keep_for_ever(const TfCall *call);

/* NULL while it is not known. */
const char *provider_host_uri(const TfCall *call);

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

/* Whether this thread's last libvirt call failed with that code. */
bool last_error_is(virErrorNumber code);

/* Reports the failure of this thread's last libvirt call. `doing` completes "Cannot". Any libvirt
 * call among the arguments would clear that failure. These all return false. */
bool report_libvirt(TfCall *call, const char *path, const char *doing, ...) G_GNUC_PRINTF(3, 4);
bool report_error(TfCall *call, const char *path, const char *summary, const GError *error);

/* For a create that finds its name in use. `removal` is the virsh command line that would free it,
 * with every name in it quoted by text_shell_word(), or NULL to propose none. */
bool report_name_taken(TfCall *call, const char *kind, const char *name, const char *import_id,
                       const char *removal);

/* Parses what a vir...GetXMLDesc() has just returned, and frees it. */
xmlDoc *take_description(TfCall *call, char *text, const char *root);
