/* The queue that carries a wait's events from the engine's thread to the caller's. */
#pragma once

#include <glib.h>
#include <guestip.h>

struct GuestipEvent {
    GuestipEventType type;
    GuestipResult *result;
    size_t serial; /* the VM's number within the wait */
    guint target;  /* the index of the target that led to the VM */
    char *text;
};

void event_free(GuestipEvent *event);

typedef struct EventQueue EventQueue;

/* Returns NULL and sets errno if the process has run out of descriptors. */
EventQueue *event_queue_new(void);
void event_queue_free(EventQueue *queue);

/* Copies the event, and takes over its result and text. If the caller has fallen far behind, a
 * trace is dropped, and a change replaces that VM's last queued change. */
void event_queue_push(EventQueue *queue, const GuestipEvent *event);

/* Returns NULL if the queue is empty. */
GuestipEvent *event_queue_pop(EventQueue *queue);

/* Returns a descriptor that is readable while the queue is not empty. */
int event_queue_fd(const EventQueue *queue);
