/* Writing to standard output and standard error, in a way that a signal can interrupt. */
#include "cli/print.h"

#include "cli/exit-status.h"
#include "cli/process.h"

#include <errno.h>
#include <guestip.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* After a signal, we wait this long for a reader that takes nothing, and then drop the rest. */
#define WRITE_LIMIT_AFTER_SIGNAL_MS 100

#define ERASE_BELOW "\r\033[J"

typedef struct {
    int fd;
    int error; /* the errno value of the first failure, or 0 */
} Stream;

static Stream output = { .fd = STDOUT_FILENO };
static Stream errors = { .fd = STDERR_FILENO };
static bool shows_live_lines;

/* Returns false if a signal has come and the reader still takes nothing. */
static bool wait_until_writable(int fd)
{
    while (true) {
        const bool has_signal = process_caught_signal() != 0;
        struct pollfd fds[] = {
            { .fd = fd, .events = POLLOUT },
            { .fd = has_signal ? -1 : process_signal_fd(), .events = POLLIN },
        };
        const int ready =
            poll(fds, G_N_ELEMENTS(fds), has_signal ? WRITE_LIMIT_AFTER_SIGNAL_MS : -1);
        if (ready == 0)
            return false;
        if (fds[0].revents || (ready < 0 && errno != EINTR))
            return true; /* if the descriptor is broken, write() will say why */
    }
}

static void stream_write(Stream *stream, const char *text)
{
    size_t left = strlen(text);
    while (left > 0 && !stream->error) {
        if (!wait_until_writable(stream->fd)) {
            stream->error = EINTR;
            return;
        }

        /* A pipe that is writable takes this much without blocking. */
        const ssize_t written = write(stream->fd, text, MIN(left, PIPE_BUF));
        if (written >= 0) {
            text += written;
            left -= written;
        } else if (errno != EINTR && errno != EAGAIN) {
            stream->error = errno;
        }
    }
}

static void erase_live_lines(void)
{
    if (shows_live_lines)
        stream_write(&errors, ERASE_BELOW);
    shows_live_lines = false;
}

void print_output(const char *text)
{
    erase_live_lines();
    stream_write(&output, text);
}

bool print_output_failed(void)
{
    return output.error != 0;
}

void print_output_closed(void)
{
    if (!output.error)
        output.error = EPIPE;
}

int print_finish(int status)
{
    erase_live_lines();
    if (!output.error || output.error == EINTR)
        return status;
    if (output.error == EPIPE)
        return EXIT_SIGNAL_BASE + SIGPIPE;

    print_message("cannot write to standard output: %s", g_strerror(output.error));
    return EXIT_FAILED;
}

void print_stderr(const char *text)
{
    erase_live_lines();
    stream_write(&errors, text);
}

void print_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GString) out = g_string_new("guestip: ");
    char *rest = g_strchomp(text);
    while (rest) {
        g_autofree char *line = guestip_printable(strsep(&rest, "\n"));
        g_string_append(out, line);
        g_string_append_c(out, '\n');
    }
    print_stderr(out->str);
}

/* The cursor is moved back to the first of the lines, so that one escape sequence erases them
 * all. Counting lines at that point would go wrong after a resized window or an echoed key. */
void print_live_lines(const char *lines)
{
    if (!lines) {
        erase_live_lines();
        return;
    }

    unsigned line_breaks = 0;
    for (const char *c = lines; *c; c++)
        line_breaks += *c == '\n';

    g_autoptr(GString) out = g_string_new(ERASE_BELOW);
    g_string_append_printf(out, "%s\r", lines);
    if (line_breaks > 0)
        g_string_append_printf(out, "\033[%uA", line_breaks);
    stream_write(&errors, out->str);
    shows_live_lines = true;
}
