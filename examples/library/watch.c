/* Prints each change of some VMs, from a loop of its own that also reads standard input, and ends
 * when that does.
 *
 *     cc watch.c $(pkg-config --cflags --libs guestip) -o watch && ./watch 'web-*'
 */
#include <guestip.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void print_change(const GuestipResult *result)
{
    const char *address = guestip_result_get_address(result);
    char *name = guestip_printable(guestip_result_get_name(result));

    printf("%s: %s\n", name, address ? address : guestip_result_get_reason(result));
    fflush(stdout);
    free(name);
}

/* Returns false once the watch has ended. */
static bool take_events(GuestipWait *watch)
{
    GuestipEvent *event = NULL;
    bool goes_on = true;

    while ((event = guestip_wait_next_event(watch))) {
        if (guestip_event_get_type(event) == GUESTIP_EVENT_CHANGE)
            print_change(guestip_event_get_result(event));
        goes_on = guestip_event_get_type(event) != GUESTIP_EVENT_END;
        guestip_event_free(event);
    }
    return goes_on;
}

static void run_loop(GuestipWait *watch)
{
    struct pollfd descriptors[] = {
        { .fd = guestip_wait_get_fd(watch), .events = POLLIN },
        { .fd = STDIN_FILENO, .events = POLLIN },
    };
    char input[256];

    while (take_events(watch)) {
        if (poll(descriptors, 2, -1) > 0 && descriptors[1].revents &&
            read(STDIN_FILENO, input, sizeof input) <= 0)
            return;
    }
}

int main(int argc, char **argv)
{
    GuestipError *error = NULL;
    GuestipClient *client = guestip_client_new(&error);
    GuestipRequest *request = guestip_request_new(GUESTIP_MODE_WATCH);
    GuestipWait *watch = NULL;

    for (int i = 1; i < argc && !error; i++)
        guestip_request_add_target(request, argv[i], &error);
    if (!error && guestip_client_read_environment(client, &error))
        watch = guestip_client_start(client, request, NULL, &error);

    if (watch)
        run_loop(watch);
    else
        fprintf(stderr, "%s\n", guestip_error_get_message(error));

    const int status = watch ? 0 : 2;
    guestip_wait_free(watch);
    guestip_request_free(request);
    guestip_client_free(client);
    guestip_error_free(error);
    return status;
}
