/* Prints a VM's address, by the blocking call. Ctrl-C cancels the wait.
 *
 *     cc wait.c $(pkg-config --cflags --libs guestip) -o wait && ./wait web
 */
#include <guestip.h>
#include <signal.h>
#include <stdio.h>

static GuestipCancel *cancel;

static void on_interrupt(int number)
{
    guestip_cancel_trigger(cancel); // NOLINT(bugprone-signal-handler): it is made for this
}

static int print_results(const GuestipResults *results)
{
    int status = 0;

    for (size_t i = 0; i < guestip_results_get_count(results); i++) {
        const GuestipResult *result = guestip_results_get(results, i);
        if (guestip_result_get_status(result) == GUESTIP_STATUS_READY) {
            puts(guestip_result_get_address(result));
        } else {
            fprintf(stderr, "%s\n", guestip_result_get_message(result));
            status = 1;
        }
    }
    return status;
}

static GuestipResults *wait_for(const char *target, GuestipError **error)
{
    GuestipClient *client = guestip_client_new(error);
    GuestipRequest *request = guestip_request_new(GUESTIP_MODE_WAIT);
    GuestipResults *results = NULL;

    if (client && guestip_client_read_environment(client, error) &&
        guestip_request_add_target(request, target, error))
        results = guestip_client_wait(client, request, cancel, error);

    guestip_request_free(request);
    guestip_client_free(client);
    return results;
}

int main(int argc, char **argv)
{
    GuestipError *error = NULL;
    GuestipResults *results = NULL;

    if (argc != 2) {
        fprintf(stderr, "usage: %s TARGET\n", argv[0]);
        return 2;
    }

    cancel = guestip_cancel_new(&error);
    if (cancel) {
        signal(SIGINT, on_interrupt);
        results = wait_for(argv[1], &error);
        signal(SIGINT, SIG_DFL);
    }
    if (!results)
        fprintf(stderr, "%s\n", guestip_error_get_message(error));

    const int status = results ? print_results(results) : 2;
    guestip_results_free(results);
    guestip_error_free(error);
    guestip_cancel_free(cancel);
    return status;
}
