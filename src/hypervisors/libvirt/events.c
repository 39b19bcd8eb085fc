/* Subscribes to libvirt's events, and carries them to our event loop. */
#include "hypervisors/libvirt/events.h"

#include <signal.h>
#include <stdatomic.h>

enum {
    N_CALLBACKS = 5
};

/* It is reference-counted, because libvirt releases a callback's data only some time after the
 * callback was deregistered. */
struct EventSubscription {
    virConnect *connection;
    EventSink sink;
    int callback_ids[N_CALLBACKS];
    atomic_bool held_for_close; /* whether the close callback still has its reference */
};

typedef struct {
    WorkerJob job;
    EventSink sink;
    LibvirtEventKind kind;
    char uuid[VIR_UUID_STRING_BUFLEN];
} Event;

static void *run_libvirt_loop(void *data)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);

    while (virEventRunDefaultImpl() == 0)
        continue;
    return NULL;
}

static void *start_libvirt_loop(void *data)
{
    virEventRegisterDefaultImpl();
    g_thread_unref(g_thread_new("guestip-events", run_libvirt_loop, NULL));
    return NULL;
}

void libvirt_events_start_loop(void)
{
    static GOnce started = G_ONCE_INIT;
    g_once(&started, start_libvirt_loop, NULL);
}

static void deliver(WorkerJob *job)
{
    const Event *event = (Event *)job;
    event->sink.func(event->kind, event->uuid, event->sink.data);
}

static void free_event(WorkerJob *job)
{
    g_free(job);
}

static void post(const EventSink *sink, LibvirtEventKind kind, virDomain *domain)
{
    static const WorkerJobType type = { .finish = deliver, .free = free_event };
    Event *event = g_new(Event, 1);

    *event = (Event){ .job.type = &type, .sink = *sink, .kind = kind };
    if (domain)
        virDomainGetUUIDString(domain, event->uuid);
    workers_post(sink->workers, &event->job);
}

void libvirt_events_post_connection(const EventSink *sink)
{
    post(sink, EVENT_CONNECTION, NULL);
}

static const EventSink *sink_of(void *subscription)
{
    return &((EventSubscription *)subscription)->sink;
}

static LibvirtEventKind lifecycle_kind(int event, int detail)
{
    if (event == VIR_DOMAIN_EVENT_DEFINED || event == VIR_DOMAIN_EVENT_UNDEFINED)
        return EVENT_DEFINITION;
    if (event != VIR_DOMAIN_EVENT_STARTED || detail == VIR_DOMAIN_EVENT_STARTED_WAKEUP)
        return EVENT_STATE;
    return detail == VIR_DOMAIN_EVENT_STARTED_BOOTED ? EVENT_BOOTED : EVENT_RESTORED;
}

static int on_lifecycle(virConnect *connection, virDomain *domain, int event, int detail,
                        void *data)
{
    post(sink_of(data), lifecycle_kind(event, detail), domain);
    return 0;
}

static void on_reboot(virConnect *connection, virDomain *domain, void *data)
{
    post(sink_of(data), EVENT_REBOOTED, domain);
}

static void on_agent(virConnect *connection, virDomain *domain, int state, int reason, void *data)
{
    const bool connected = state == VIR_CONNECT_DOMAIN_EVENT_AGENT_LIFECYCLE_STATE_CONNECTED;
    post(sink_of(data), connected ? EVENT_AGENT_CONNECTED : EVENT_AGENT_DISCONNECTED, domain);
}

static void on_device(virConnect *connection, virDomain *domain, const char *alias, void *data)
{
    post(sink_of(data), EVENT_STATE, domain);
}

static void on_close(virConnect *connection, int reason, void *data)
{
    libvirt_events_post_connection(sink_of(data));
}

static const struct {
    virDomainEventID id;
    void (*func)(void);
} callbacks[N_CALLBACKS] = {
    { VIR_DOMAIN_EVENT_ID_LIFECYCLE, (void (*)(void))on_lifecycle },
    { VIR_DOMAIN_EVENT_ID_REBOOT, (void (*)(void))on_reboot },
    { VIR_DOMAIN_EVENT_ID_AGENT_LIFECYCLE, (void (*)(void))on_agent },
    { VIR_DOMAIN_EVENT_ID_DEVICE_ADDED, (void (*)(void))on_device },
    { VIR_DOMAIN_EVENT_ID_DEVICE_REMOVED, (void (*)(void))on_device },
};

static void subscription_clear(void *data)
{
    workers_unref(sink_of(data)->workers);
}

static void subscription_unref(void *subscription)
{
    g_atomic_rc_box_release_full(subscription, subscription_clear);
}

/* libvirt calls this when it is done with the close callback, but only if its driver has one. */
static void release_for_close(void *data)
{
    EventSubscription *subscription = data;

    if (atomic_exchange(&subscription->held_for_close, false))
        subscription_unref(subscription);
}

EventSubscription *libvirt_events_subscribe(virConnect *connection, const EventSink *sink)
{
    EventSubscription *subscription = g_atomic_rc_box_new0(EventSubscription);

    subscription->connection = connection;
    subscription->sink = *sink;
    workers_ref(sink->workers);

    for (int i = 0; i < N_CALLBACKS; i++) {
        subscription->callback_ids[i] = virConnectDomainEventRegisterAny(
            connection, NULL, callbacks[i].id, VIR_DOMAIN_EVENT_CALLBACK(callbacks[i].func),
            g_atomic_rc_box_acquire(subscription), subscription_unref);
        if (subscription->callback_ids[i] < 0)
            subscription_unref(subscription);
    }

    subscription->held_for_close = true;
    if (virConnectRegisterCloseCallback(connection, on_close, g_atomic_rc_box_acquire(subscription),
                                        release_for_close) < 0)
        release_for_close(subscription);
    return subscription;
}

bool libvirt_events_are_complete(const EventSubscription *subscription)
{
    for (int i = 0; i < N_CALLBACKS; i++) {
        if (subscription->callback_ids[i] < 0)
            return false;
    }
    return true;
}

void libvirt_events_unsubscribe(EventSubscription *subscription)
{
    virConnect *connection = subscription->connection;

    /* On a broken connection this fails, and the callback can still come. */
    if (virConnectUnregisterCloseCallback(connection, on_close) == 0)
        release_for_close(subscription);
    for (int i = 0; i < N_CALLBACKS; i++) {
        if (subscription->callback_ids[i] >= 0)
            virConnectDomainEventDeregisterAny(connection, subscription->callback_ids[i]);
    }
    subscription_unref(subscription);
}
