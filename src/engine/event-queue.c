/* The queue that carries a wait's events from the engine's thread to the caller's. */
#include "engine/event-queue.h"

#include "engine/vm-result.h"

#include <sys/eventfd.h>
#include <unistd.h>

/* Once this many events are queued, traces are dropped and changes are merged. So a caller who has
 * stopped reading costs at most two more events for each VM. */
enum {
    BACKLOG = 4096
};

struct EventQueue {
    GMutex lock;
    GQueue events;
    GHashTable *latest_changes; /* maps a VM's serial to its newest queued change */
    int fd;
};

static void event_clear(const GuestipEvent *event)
{
    if (event->result)
        result_unref(event->result);
    g_free(event->text);
}

void event_free(GuestipEvent *event)
{
    event_clear(event);
    g_free(event);
}

EventQueue *event_queue_new(void)
{
    const int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (fd < 0)
        return NULL;

    EventQueue *queue = g_new0(EventQueue, 1);
    g_mutex_init(&queue->lock);
    queue->latest_changes = g_hash_table_new(NULL, NULL);
    queue->fd = fd;
    return queue;
}

void event_queue_free(EventQueue *queue)
{
    g_queue_clear_full(&queue->events, (GDestroyNotify)event_free);
    g_hash_table_unref(queue->latest_changes);
    g_mutex_clear(&queue->lock);
    close(queue->fd);
    g_free(queue);
}

static GuestipEvent *latest_change(EventQueue *queue, size_t serial)
{
    return g_hash_table_lookup(queue->latest_changes, GSIZE_TO_POINTER(serial));
}

/* Returns whether the event was dropped or merged. */
static bool shed(EventQueue *queue, const GuestipEvent *event)
{
    if (event->type == GUESTIP_EVENT_TRACE) {
        event_clear(event);
        return true;
    }

    GuestipEvent *earlier =
        event->type == GUESTIP_EVENT_CHANGE ? latest_change(queue, event->serial) : NULL;
    if (earlier) {
        event_clear(earlier);
        *earlier = *event;
    }
    return earlier != NULL;
}

void event_queue_push(EventQueue *queue, const GuestipEvent *event)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);

    if (queue->events.length >= BACKLOG && shed(queue, event))
        return;
    if (queue->events.length == 0)
        eventfd_write(queue->fd, 1);

    GuestipEvent *copy = g_memdup2(event, sizeof *event);
    g_queue_push_tail(&queue->events, copy);
    if (copy->type == GUESTIP_EVENT_CHANGE)
        g_hash_table_insert(queue->latest_changes, GSIZE_TO_POINTER(copy->serial), copy);
}

GuestipEvent *event_queue_pop(EventQueue *queue)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
    GuestipEvent *event = g_queue_pop_head(&queue->events);
    if (!event)
        return NULL;

    if (latest_change(queue, event->serial) == event)
        g_hash_table_remove(queue->latest_changes, GSIZE_TO_POINTER(event->serial));
    if (queue->events.length == 0)
        eventfd_read(queue->fd, &(eventfd_t){ 0 });
    return event;
}

int event_queue_fd(const EventQueue *queue)
{
    return queue->fd;
}
