/* Uses one client from many threads, in each way that guestip.h allows: many-threads CA-FILE
 * TARGET... Every target must be ready. Credentials come from the environment. */
#include "guestip-autoptr.h"

#include <poll.h>

enum {
    N_THREADS = 8,
    ROUNDS = 20
};

static GuestipClient *client;
static GuestipRequest *waiting;
static GuestipRequest *watching;

static void *wait_until_ready(void *unused)
{
    g_autoptr(GuestipResults) results = guestip_client_wait(client, waiting, NULL, NULL);

    for (size_t i = 0; i < guestip_results_get_count(results); i++)
        g_assert_cmpstr(guestip_result_get_message(guestip_results_get(results, i)), ==, NULL);
    return guestip_result_copy(guestip_results_get(results, 0));
}

static void free_a_result_of_another_thread(void)
{
    g_autoptr(GuestipResult) result = g_thread_join(g_thread_new("wait", wait_until_ready, NULL));
    g_assert_nonnull(guestip_result_get_address(result));
}

static void take_events_until(GuestipWait *wait, GuestipEventType type)
{
    for (;;) {
        g_autoptr(GuestipEvent) event = guestip_wait_next_event(wait);

        if (!event)
            poll(&(struct pollfd){ guestip_wait_get_fd(wait), POLLIN, 0 }, 1, -1);
        else if (guestip_event_get_type(event) == type)
            return;
    }
}

static void *trigger(void *cancel)
{
    guestip_cancel_trigger(cancel);
    return NULL;
}

static void cancel_from_another_thread(void)
{
    g_autoptr(GuestipCancel) cancel = guestip_cancel_new(NULL);
    g_autoptr(GuestipWait) wait = guestip_client_start(client, watching, cancel, NULL);

    take_events_until(wait, GUESTIP_EVENT_CHANGE);
    GThread *thread = g_thread_new("cancel", trigger, cancel);
    take_events_until(wait, GUESTIP_EVENT_END);
    g_thread_join(thread);
}

static void abandon_a_wait(void)
{
    g_autoptr(GuestipWait) wait = guestip_client_start(client, watching, NULL, NULL);
    take_events_until(wait, GUESTIP_EVENT_TRACE);
}

/* Later waits get new connections, while earlier ones go on. */
static void change_a_setting(void)
{
    g_autofree char *uri = g_strdup_printf("qga:///unused/%d", g_random_int_range(0, 2));
    g_assert_true(guestip_client_set(client, GUESTIP_SETTING_URI, uri, NULL));
}

static void *use_client(void *first)
{
    static void (*const uses[])(void) = {
        free_a_result_of_another_thread,
        cancel_from_another_thread,
        abandon_a_wait,
        change_a_setting,
    };

    for (size_t round = 0; round < ROUNDS; round++)
        uses[(GPOINTER_TO_SIZE(first) + round) % G_N_ELEMENTS(uses)]();
    return NULL;
}

static GuestipRequest *request_for(GuestipMode mode, char **targets)
{
    GuestipRequest *request = guestip_request_new(mode);

    guestip_request_set_trace(request, true);
    for (; *targets; targets++)
        g_assert_true(guestip_request_add_target(request, *targets, NULL));
    return request;
}

int main(int argc, char **argv)
{
    GThread *threads[N_THREADS];

    g_assert_cmpint(argc, >, 2);
    waiting = request_for(GUESTIP_MODE_WAIT, argv + 2);
    watching = request_for(GUESTIP_MODE_WATCH, argv + 2);
    client = guestip_client_new(NULL);
    guestip_client_set(client, GUESTIP_SETTING_CA_FILE, argv[1], NULL);
    guestip_client_read_environment(client, NULL);
    guestip_client_set_libvirt_events(client, GUESTIP_LIBVIRT_EVENTS_REGISTER);

    for (size_t i = 0; i < N_THREADS; i++)
        threads[i] = g_thread_new("user", use_client, GSIZE_TO_POINTER(i));
    for (size_t i = 0; i < N_THREADS; i++)
        g_thread_join(threads[i]);

    guestip_client_free(client);
    guestip_request_free(waiting);
    guestip_request_free(watching);
    return 0;
}
