/* `guestip check`, which judges a guest agent's reply that was saved to a file. */
#include "cli/check-command.h"

#include "cli/exit-status.h"
#include "cli/help.h"
#include "cli/output/progress.h"
#include "cli/output/results.h"
#include "cli/print.h"
#include "cli/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define CHUNK_SIZE 65536

/* The three functions that read the file return 0 or an errno value. The file may be a pipe that
 * never ends, so they give up on a signal, and after timeout_ms unless that is 0. */

static int wait_until_readable(int fd, gint64 started, uint64_t timeout_ms)
{
    while (!process_caught_signal()) {
        const uint64_t spent_ms = (g_get_monotonic_time() - started) / G_TIME_SPAN_MILLISECOND;
        if (timeout_ms > 0 && spent_ms >= timeout_ms)
            return ETIMEDOUT;

        struct pollfd fds[] = {
            { .fd = fd, .events = POLLIN },
            { .fd = process_signal_fd(), .events = POLLIN },
        };
        const int left_ms = timeout_ms > 0 ? (int)MIN(timeout_ms - spent_ms, G_MAXINT) : -1;
        if (poll(fds, G_N_ELEMENTS(fds), left_ms) > 0 && fds[0].revents)
            return 0;
    }
    return EINTR;
}

/* Reading stops just past the size limit. The library then refuses the reply and names the
 * limit. */
static int read_all(int fd, uint64_t timeout_ms, GByteArray *bytes)
{
    const gint64 started = g_get_monotonic_time();
    guint8 chunk[CHUNK_SIZE];

    while (bytes->len <= GUESTIP_MAX_REPLY_SIZE) {
        const int error = wait_until_readable(fd, started, timeout_ms);
        if (error)
            return error;

        const ssize_t size = read(fd, chunk, sizeof chunk);
        if (size == 0)
            break;
        if (size > 0)
            g_byte_array_append(bytes, chunk, size);
        else if (errno != EINTR && errno != EAGAIN)
            return errno;
    }
    return 0;
}

static int read_file(const char *path, uint64_t timeout_ms, GByteArray *bytes)
{
    if (strcmp(path, "-") == 0)
        return read_all(STDIN_FILENO, timeout_ms, bytes);

    /* Without O_NONBLOCK, opening a FIFO would block until it has a writer, beyond any time-out. */
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return errno;
    const int error = read_all(fd, timeout_ms, bytes);
    close(fd);
    return error;
}

static void trace_verdict(const char *name, size_t size, const GuestipResult *result)
{
    const char *reason = guestip_result_get_reason(result);
    g_autofree char *text =
        g_strdup_printf("%s: %zu interfaces in %zu bytes: %s", name,
                        guestip_result_get_n_interfaces(result), size, reason ? reason : "ready");
    progress_trace(text);
}

int check_command(const Invocation *invocation)
{
    const char *path = invocation->operands->pdata[0];
    g_autofree char *name = g_utf8_make_valid(strcmp(path, "-") == 0 ? "stdin" : path, -1);
    g_autofree char *shown = guestip_printable(name);

    g_autoptr(GByteArray) reply = g_byte_array_sized_new(CHUNK_SIZE);
    const int read_error = read_file(path, invocation->timeout_ms, reply);
    if (read_error) {
        print_message("cannot read '%s': %s", shown,
                      read_error == ETIMEDOUT ? "The time ran out" : g_strerror(read_error));
        return read_error == ETIMEDOUT ? EXIT_TIMED_OUT : EXIT_USAGE;
    }

    g_autoptr(GuestipError) error = NULL;
    g_autoptr(GuestipResult) result =
        guestip_check(invocation->request, name, reply->data, reply->len, &error);
    if (!result)
        return help_refuse_error(invocation->command, error);
    if (invocation->verbose)
        trace_verdict(shown, reply->len, result);

    g_autoptr(ResultPrinter) printer = results_new(invocation);
    results_add(printer, 0, result);
    return results_finish(printer);
}
