/* Implements GuestipWait. The caller starts and frees a wait from any thread and reads its events
 * from a queue, while the work is done on the client's thread. */
#include "api/cancel.h"
#include "api/client.h"
#include "api/error.h"
#include "api/request.h"
#include "engine/engine-wait.h"
#include "engine/settings.h"
#include "engine/uri-scheme.h"
#include "guestip-autoptr.h"

#include <poll.h>
#include <unistd.h>

struct GuestipWait {
    GuestipClient *client;
    GuestipRequest *request;
    Settings *settings;
    EventQueue *events;
    int cancel_fd; /* or -1 */

    /* Only the engine's thread uses these. */
    EngineWait *run;
    Watch cancellation;
};

struct GuestipResults {
    GPtrArray *events; /* the final one of each VM */
};

static void cancel_run(GIOCondition condition, void *data)
{
    GuestipWait *wait = data;
    watch_stop(&wait->cancellation);
    engine_wait_cancel(wait->run);
}

static void start_run(void *data)
{
    GuestipWait *wait = data;

    wait->run = engine_wait_new(wait->client->engine, wait->request, wait->settings, wait->events);
    watch_init(&wait->cancellation, wait->client->loop, cancel_run, wait);
    if (wait->cancel_fd >= 0)
        watch_start(&wait->cancellation, wait->cancel_fd, G_IO_IN);
}

static void wait_destroy(void *data)
{
    GuestipWait *wait = data;

    if (wait->run) {
        watch_stop(&wait->cancellation);
        engine_wait_free(wait->run);
    }
    if (wait->cancel_fd >= 0)
        close(wait->cancel_fd);
    g_clear_pointer(&wait->events, event_queue_free);
    settings_unref(wait->settings);
    guestip_request_free(wait->request);
    g_free(wait);
}

static bool check_request(const GuestipRequest *request, const Settings *settings,
                          GuestipError **error)
{
    if (!request_check_settings(request, error))
        return false;
    if (request->targets->len == 0)
        return error_set_invalid(error, "no VM is named");

    for (guint i = 0; i < request->targets->len; i++) {
        const Target *target = request->targets->pdata[i];
        if (!target->uri && !target->vm && !uri_is_socket(settings->values[GUESTIP_SETTING_URI]))
            return error_set_invalid(error, "no VM is named");
    }
    return true;
}

static bool open_descriptors(GuestipWait *wait, const GuestipCancel *cancel, GuestipError **error)
{
    wait->events = event_queue_new();
    if (wait->events && cancel)
        wait->cancel_fd = cancel_open_fd(cancel);

    if (!wait->events || (cancel && wait->cancel_fd < 0))
        return error_set_from_errno(error, "make a descriptor for the wait");
    return true;
}

GuestipWait *guestip_client_start(GuestipClient *client, const GuestipRequest *request,
                                  GuestipCancel *cancel, GuestipError **error)
{
    GuestipWait *wait = g_new0(GuestipWait, 1);
    wait->client = client;
    wait->request = request_copy(request);
    wait->settings = client_settings(client);
    wait->cancel_fd = -1;

    if (!check_request(request, wait->settings, error) || !open_descriptors(wait, cancel, error)) {
        wait_destroy(wait);
        return NULL;
    }
    loop_post(client->loop, start_run, wait);
    return wait;
}

int guestip_wait_get_fd(const GuestipWait *wait)
{
    return event_queue_fd(wait->events);
}

GuestipEvent *guestip_wait_next_event(GuestipWait *wait)
{
    return event_queue_pop(wait->events);
}

void guestip_wait_free(GuestipWait *wait)
{
    if (wait)
        loop_post(wait->client->loop, wait_destroy, wait);
}

GuestipEventType guestip_event_get_type(const GuestipEvent *event)
{
    return event->type;
}

const GuestipResult *guestip_event_get_result(const GuestipEvent *event)
{
    return event->result;
}

size_t guestip_event_get_serial(const GuestipEvent *event)
{
    return event->serial;
}

const char *guestip_event_get_text(const GuestipEvent *event)
{
    return event->text;
}

void guestip_event_free(GuestipEvent *event)
{
    if (event)
        event_free(event);
}

/* The blocking call */

static GuestipEvent *block_for_event(GuestipWait *wait)
{
    struct pollfd readable = { .fd = guestip_wait_get_fd(wait), .events = POLLIN };
    GuestipEvent *event = NULL;

    while (!(event = guestip_wait_next_event(wait)))
        poll(&readable, 1, -1);
    return event;
}

static int compare_by_target(const void *first, const void *second)
{
    const GuestipEvent *a = *(GuestipEvent *const *)first;
    const GuestipEvent *b = *(GuestipEvent *const *)second;

    if (a->target != b->target)
        return a->target < b->target ? -1 : 1;
    return a->serial < b->serial ? -1 : 1;
}

GuestipResults *guestip_client_wait(GuestipClient *client, const GuestipRequest *request,
                                    GuestipCancel *cancel, GuestipError **error)
{
    if (request->mode == GUESTIP_MODE_WATCH) {
        error_set_invalid(error, "a watch has no final results: use guestip_client_start()");
        return NULL;
    }

    g_autoptr(GuestipWait) wait = guestip_client_start(client, request, cancel, error);
    if (!wait)
        return NULL;

    GuestipResults *results = g_new0(GuestipResults, 1);
    results->events = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
    for (;;) {
        g_autoptr(GuestipEvent) event = block_for_event(wait);
        if (event->type == GUESTIP_EVENT_END)
            break;
        if (event->type == GUESTIP_EVENT_RESULT)
            g_ptr_array_add(results->events, g_steal_pointer(&event));
    }
    g_ptr_array_sort(results->events, compare_by_target);
    return results;
}

size_t guestip_results_get_count(const GuestipResults *results)
{
    return results->events->len;
}

const GuestipResult *guestip_results_get(const GuestipResults *results, size_t index)
{
    if (index >= results->events->len)
        return NULL;
    return guestip_event_get_result(results->events->pdata[index]);
}

void guestip_results_free(GuestipResults *results)
{
    if (!results)
        return;
    g_ptr_array_unref(results->events);
    g_free(results);
}
