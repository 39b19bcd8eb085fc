/* libvirt's events, carried from its loop to ours. */
#pragma once

#include "hypervisors/libvirt/workers.h"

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
} EventKind;

/* uuid is empty for EVENT_CONNECTION. */
typedef void (*EventFunc)(EventKind kind, const char *uuid, void *data);

/* func is called on the loop, until the workers are closed. */
typedef struct {
    Workers *workers;
    EventFunc func;
    void *data;
} EventSink;

typedef struct Subscription Subscription;

/* These two block. An event loop must have been registered before the connection was opened. */
Subscription *events_subscribe(virConnect *connection, const EventSink *sink);
void events_unsubscribe(Subscription *subscription);

/* False if the driver lacks some kind of event. */
bool events_are_complete(const Subscription *subscription);

/* From any thread. */
void events_post_connection(const EventSink *sink);
