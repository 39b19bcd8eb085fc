/* A wait's events, on their way from the engine's thread to the caller's. */
#pragma once

#include <glib.h>
#include <guestip.h>

struct GuestipEvent {
    GuestipEventType type;
    GuestipResult *result;
    size_t serial;
    guint target; /* the index of the target that led to the VM */
    char *text;
};

void event_free(GuestipEvent *event);

typedef struct EventQueue EventQueue;

/* NULL with errno set if descriptors have run out. */
EventQueue *event_queue_new(void);
void event_queue_free(EventQueue *queue);

/* Copies the event, and takes over its result and text. */
void event_queue_push(EventQueue *queue, const GuestipEvent *event);
GuestipEvent *event_queue_pop(EventQueue *queue);

/* Readable while the queue is not empty. */
int event_queue_fd(const EventQueue *queue);
