/* Runs bash on a remote host over ssh. */
#include "hypervisors/libvirt/remote-shell.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The shell prints this first. An account that is restricted to libvirt's helper never does, and so
 * is never sent a command. */
#define GREETING "guestip-shell"

enum {
    LOGIN_TIME_LIMIT_S = 8,
    MAX_LINE = 4096,
};

struct RemoteShell {
    ShellListener listener;
    Watch watch;
    Timer end;
    bool has_started;
    GString *input;
    char *last_line; /* the last line before the greeting, such as ssh's error */
};

static void end(void *data)
{
    RemoteShell *shell = data;

    watch_close(&shell->watch);
    timer_stop(&shell->end);
    shell->listener.ended(shell->last_line ? shell->last_line : "", shell->listener.data);
}

static void take_line(RemoteShell *shell, const char *line)
{
    if (shell->has_started) {
        shell->listener.read_line(line, shell->listener.data);
    } else if (g_str_equal(line, GREETING)) {
        shell->has_started = true;
        g_clear_pointer(&shell->last_line, g_free);
        timer_stop(&shell->end);
        shell->listener.started(shell->listener.data);
    } else if (*line) {
        g_free(shell->last_line);
        shell->last_line = g_strdup(line);
    }
}

static void on_readable(GIOCondition condition, void *data)
{
    RemoteShell *shell = data;
    char buffer[MAX_LINE];
    const ssize_t size = recv(shell->watch.fd, buffer, sizeof buffer, MSG_DONTWAIT);

    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR)) {
        end(shell);
        return;
    }
    for (ssize_t i = 0; i < size; i++) {
        if (buffer[i] == '\n') {
            take_line(shell, shell->input->str);
            g_string_truncate(shell->input, 0);
        } else if (g_ascii_isprint(buffer[i]) && shell->input->len < MAX_LINE) {
            g_string_append_c(shell->input, buffer[i]);
        }
    }
}

/* The child needs no reaping, because GLib forks twice, and it ends when the socket is closed. A
 * socket is used because, unlike a pipe, it can be written to without the risk of SIGPIPE. */
static bool spawn(RemoteShell *shell, const char *const *ssh, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    int ends[2];

    g_strv_builder_addv(builder, (const char **)ssh);
    g_strv_builder_add(builder, "bash -c 'echo; echo " GREETING "; exec bash'");
    g_auto(GStrv) arguments = g_strv_builder_end(builder);

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, g_strerror(errno));
        return false;
    }
    watch_start(&shell->watch, ends[0], G_IO_IN);

    const bool spawned = g_spawn_async_with_fds(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL,
                                                NULL, NULL, ends[1], ends[1], ends[1], error);
    close(ends[1]);
    return spawned;
}

RemoteShell *libvirt_remote_shell_new(Loop *loop, const char *const *ssh,
                                      const ShellListener *listener)
{
    RemoteShell *shell = g_new0(RemoteShell, 1);
    g_autoptr(GError) error = NULL;

    shell->listener = *listener;
    shell->input = g_string_new(NULL);
    watch_init(&shell->watch, loop, on_readable, shell);
    timer_init(&shell->end, loop, end, shell);

    if (!spawn(shell, ssh, &error))
        shell->last_line = g_strdup(error->message);
    timer_start(&shell->end, error ? 0 : SECONDS(LOGIN_TIME_LIMIT_S));
    return shell;
}

void libvirt_remote_shell_free(RemoteShell *shell)
{
    watch_close(&shell->watch);
    timer_stop(&shell->end);
    g_string_free(shell->input, true);
    g_free(shell->last_line);
    g_free(shell);
}

/* Commands are few and short, so a socket that is full belongs to a shell that has stopped. */
void libvirt_remote_shell_send(RemoteShell *shell, const char *commands)
{
    const ssize_t size = (ssize_t)strlen(commands);

    if (send(shell->watch.fd, commands, size, MSG_DONTWAIT | MSG_NOSIGNAL) != size)
        timer_start(&shell->end, 0);
}
