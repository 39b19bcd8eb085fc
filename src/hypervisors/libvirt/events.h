/* libvirt's events, carried from its loop to ours. */
#pragma once

#include "loop/workers.h"

#include <libvirt/libvirt.h>

typedef enum {
    EVENT_CONNECTION, /* it was lost, or is back: other events may have been missed */
    EVENT_DEFINITION, /* a VM was defined, renamed or undefined */
    EVENT_BOOTED,     /* it was started */
    EVENT_RESTORED,   /* it goes on from a saved image or a snapshot, or has migrated here */
    EVENT_REBOOTED,
    EVENT_STATE, /* any other change of state, or of its devices */
    EVENT_AGENT_CONNECTED,
    EVENT_AGENT_DISCONNECTED,
} LibvirtEventKind;

/* uuid is empty for EVENT_CONNECTION. */
typedef void (*LibvirtEventFunc)(LibvirtEventKind kind, const char *uuid, void *data);

/* func is called on the loop, until the workers are closed. */
typedef struct {
    Workers *workers;
    LibvirtEventFunc func;
    void *data;
} EventSink;

typedef struct EventSubscription EventSubscription;

/* Registers libvirt's default event loop and runs it on a thread, once for the whole process. */
void libvirt_events_start_loop(void);

/* These two block. An event loop must have been registered before the connection was opened. */
EventSubscription *libvirt_events_subscribe(virConnect *connection, const EventSink *sink);
void libvirt_events_unsubscribe(EventSubscription *subscription);

/* False if the driver lacks some kind of event. */
bool libvirt_events_are_complete(const EventSubscription *subscription);

/* From any thread. */
void libvirt_events_post_connection(const EventSink *sink);
