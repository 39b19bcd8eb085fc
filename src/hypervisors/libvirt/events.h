/* Subscribes to libvirt's events, and carries them from libvirt's event thread to our event
 * loop. */
#pragma once

#include "loop/workers.h"

#include <libvirt/libvirt.h>

typedef enum {
    EVENT_CONNECTION, /* the connection was lost or is back, so events may be missing */
    EVENT_DEFINITION, /* a VM was defined, renamed or undefined */
    EVENT_BOOTED,     /* a VM was started */
    EVENT_RESTORED,   /* a VM goes on from a saved image or snapshot, or has migrated here */
    EVENT_REBOOTED,
    EVENT_STATE, /* any other change of a VM's state or devices */
    EVENT_AGENT_CONNECTED,
    EVENT_AGENT_DISCONNECTED,
} LibvirtEventKind;

/* uuid names the VM, and is empty for EVENT_CONNECTION. */
typedef void (*LibvirtEventFunc)(LibvirtEventKind kind, const char *uuid, void *data);

/* Where events go. func is called on the event loop, until the workers are closed. */
typedef struct {
    Workers *workers;
    LibvirtEventFunc func;
    void *data;
} EventSink;

typedef struct EventSubscription EventSubscription;

/* Registers libvirt's default event loop and runs it on a thread, once for the whole process. */
void libvirt_events_start_loop(void);

/* Both of these block. Events arrive only if libvirt had an event loop registered before the
 * connection was opened. */
EventSubscription *libvirt_events_subscribe(virConnect *connection, const EventSink *sink);
void libvirt_events_unsubscribe(EventSubscription *subscription);

/* Whether libvirt's driver offers every kind of event that we asked for. */
bool libvirt_events_are_complete(const EventSubscription *subscription);

/* Sends an EVENT_CONNECTION to the sink. Any thread may call this. */
void libvirt_events_post_connection(const EventSink *sink);
