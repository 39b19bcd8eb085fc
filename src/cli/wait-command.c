/* Runs one wait, and passes its events on to the printer of results and to the progress display. */
#include "cli/wait-command.h"

#include "cli/exit-status.h"
#include "cli/help.h"
#include "cli/output/progress.h"
#include "cli/output/results.h"
#include "cli/print.h"
#include "cli/process.h"

#include <poll.h>
#include <unistd.h>

/* Only `list` and a command with --tag can come without a target, and they then mean every VM. */
static bool add_targets(const Invocation *invocation, GuestipError **error)
{
    const GPtrArray *targets = invocation->operands;
    if (targets->len == 0)
        return guestip_request_add_target(invocation->request, "*", error);

    for (size_t i = 0; i < targets->len; i++) {
        if (!guestip_request_add_target(invocation->request, targets->pdata[i], error))
            return false;
    }
    return true;
}

/* Sleeps until the wait has an event, or for timeout_ms. Standard output is polled too, for
 * errors alone, so that `guestip watch web | head -1` ends when head does and not at the next
 * change. */
static void sleep_until_event(const GuestipWait *wait, int timeout_ms)
{
    struct pollfd fds[] = {
        { .fd = guestip_wait_get_fd(wait), .events = POLLIN },
        { .fd = STDOUT_FILENO },
    };
    if (poll(fds, G_N_ELEMENTS(fds), timeout_ms) > 0 && fds[1].revents)
        print_output_closed();
}

/* The VM of a wait that must come to exactly one. The library numbers the VMs of a wait, and
 * calls that number the serial. */
typedef struct {
    bool has_serial;
    size_t serial;
    GuestipResult *result;
} OnlyVm;

/* Returns false if the event is about a second VM. */
static bool note_only_vm(OnlyVm *only, const GuestipEvent *event)
{
    if (!guestip_event_get_result(event))
        return true;
    if (only->has_serial && only->serial != guestip_event_get_serial(event))
        return false;

    only->has_serial = true;
    only->serial = guestip_event_get_serial(event);
    if (guestip_event_get_type(event) == GUESTIP_EVENT_RESULT)
        only->result = guestip_result_copy(guestip_event_get_result(event));
    return true;
}

/* Handles events until the wait ends, and returns the status to exit with. `only` is NULL if
 * there may be any number of VMs. */
static int handle_events(const Invocation *invocation, GuestipWait *wait, OnlyVm *only)
{
    g_autoptr(ResultPrinter) printer = results_new(invocation);
    g_autoptr(Progress) progress = progress_new(invocation);

    while (!print_output_failed()) {
        g_autoptr(GuestipEvent) event = guestip_wait_next_event(wait);
        if (!event) {
            sleep_until_event(wait, progress_refresh(progress));
            continue;
        }
        if (only && !note_only_vm(only, event)) {
            print_message(
                "the pattern matches several VMs, and %s takes one. 'guestip list' shows them.",
                invocation->command->name);
            return EXIT_FAILED;
        }

        const GuestipResult *result = guestip_event_get_result(event);
        switch (guestip_event_get_type(event)) {
        case GUESTIP_EVENT_CHANGE:
            if (invocation->command->id == COMMAND_WATCH)
                results_print(printer, result);
            progress_change(progress, guestip_event_get_serial(event), result);
            break;
        case GUESTIP_EVENT_RESULT:
            results_add(printer, guestip_event_get_serial(event), result);
            progress_finish(progress, guestip_event_get_serial(event), result);
            break;
        case GUESTIP_EVENT_TRACE:
            progress_trace(guestip_event_get_text(event));
            break;
        case GUESTIP_EVENT_END:
            return results_finish(printer);
        }
    }
    return results_finish(printer);
}

static int run_wait(const Invocation *invocation, GuestipCancel *cancel, OnlyVm *only)
{
    g_autoptr(GuestipError) error = NULL;
    if (!add_targets(invocation, &error))
        return help_refuse_error(invocation->command, error);

    g_autoptr(GuestipClient) client = invocation_new_client(invocation, &error);
    if (!client)
        return help_refuse_error(invocation->command, error);

    g_autoptr(GuestipWait) wait = guestip_client_start(client, invocation->request, cancel, &error);
    if (!wait)
        return help_refuse_error(invocation->command, error);

    /* A wait that can only time out is no usage error: it still shows what the guest has. */
    if (!invocation->format->explains && !guestip_request_validate(invocation->request, &error))
        print_message("warning: %s", guestip_error_get_message(error));
    return handle_events(invocation, wait, only);
}

int wait_command(const Invocation *invocation, GuestipCancel *cancel)
{
    return run_wait(invocation, cancel, NULL);
}

int wait_for_one_vm(const Invocation *invocation, GuestipCancel *cancel, GuestipResult **ready)
{
    OnlyVm only = { 0 };
    const int status = run_wait(invocation, cancel, &only);

    /* A closed standard output ends the wait before any result. */
    if (status == EXIT_READY && only.result && !process_caught_signal()) {
        *ready = only.result;
        return EXIT_READY;
    }
    guestip_result_free(only.result);
    return status == EXIT_READY ? EXIT_FAILED : status;
}
