/* The connection to one guest agent's socket. */
#include "hypervisors/qga/channel.h"

#include "hypervisors/qga/framing.h"
#include "hypervisors/qga/greeting.h"
#include "util/input-limits.h"

#include <errno.h>
#include <linux/sockios.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    /* This is just under the engine's own limit for an agent's answer, so that the user reads our
     * explanation, which is the more exact one. */
    SYNC_LIMIT_MS = 2950,
    /* A command that times out gets twice as long the next time, in case the guest is slow. */
    FIRST_COMMAND_LIMIT_S = 3,
    LAST_COMMAND_LIMIT_S = 24,
};

struct QgaChannel {
    char *path;
    LoopFunc agent_returned;
    void *data;

    Watch socket;
    QgaFraming framing;
    QgaGreeting greeting;

    GTask *task;
    char *request; /* the command of that task, until it has been sent */
    Timer limit;
    int command_limit_s;
    int64_t sent_at;

    /* While a guest is waited for, its replies are mostly the same, and parsing is most of the cost
     * of a look. So a reply that equals the last one is not parsed. */
    bool asks_for_interfaces;
    char *last_interfaces; /* the last reply that listed them, or NULL */
};

static GTask *take_task(QgaChannel *channel)
{
    timer_stop(&channel->limit);
    g_clear_pointer(&channel->request, g_free);
    return g_steal_pointer(&channel->task);
}

/* Fails the command that is under way, if any, and takes over the error. What the agent sends next
 * may be a late reply, so the next command synchronises first. */
static void fail_command(QgaChannel *channel, GError *error)
{
    if (channel->framing.synchronised)
        qga_framing_clear(&channel->framing);

    if (channel->task)
        task_give_error(take_task(channel), error);
    else
        g_error_free(error);
}

static void hang_up(QgaChannel *channel, GError *error)
{
    watch_close(&channel->socket);
    qga_framing_clear(&channel->framing);
    fail_command(channel, error);
}

/* Returns the error for a command that had no answer. It has the given cause, unless the peer has
 * shown that it is no guest agent. */
static GError *explain_silence(const QgaChannel *channel, const char *cause)
{
    GError *fault = qga_greeting_get_error(&channel->greeting);
    return fault ? fault : g_error_new_literal(REASON_ERROR, REASON_AGENT_SILENT, cause);
}

void qga_channel_disconnect(QgaChannel *channel)
{
    hang_up(channel,
            explain_silence(channel, "The socket was closed before the agent had answered."));
    channel->greeting = (QgaGreeting){ 0 };
    g_clear_pointer(&channel->last_interfaces, g_free);
}

static GError *silence_error(const QgaChannel *channel)
{
    return explain_silence(channel,
                           "Nothing answers on the socket. Either the agent is not installed or "
                           "started in the guest, or another client, such as libvirt, holds the "
                           "socket: it serves one at a time.");
}

static void on_limit(void *data)
{
    QgaChannel *channel = data;

    if (channel->request) {
        fail_command(channel, silence_error(channel));
        return;
    }
    channel->command_limit_s = MIN(2 * channel->command_limit_s, LAST_COMMAND_LIMIT_S);
    fail_command(channel,
                 g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                             "The guest agent has stopped answering: it hangs, or it or the "
                             "guest is restarting."));
}

/* Sending */

/* Requests are far smaller than a socket's buffer, so a short write means that it is broken. */
static void send_text(QgaChannel *channel, const char *text)
{
    if (send(channel->socket.fd, text, strlen(text), MSG_NOSIGNAL) != (ssize_t)strlen(text))
        qga_channel_disconnect(channel);
}

static void send_request(QgaChannel *channel)
{
    g_autofree char *request = g_steal_pointer(&channel->request);
    channel->sent_at = loop_now(channel->limit.loop);
    timer_start(&channel->limit, SECONDS(channel->command_limit_s));
    send_text(channel, request);
}

/* Sends a request to synchronise. QEMU leaves a request in the socket until an agent opens its
 * port, so it is answered the moment that the agent starts. We therefore send another only if the
 * last one has been read, and may have been lost. */
static void synchronise(QgaChannel *channel)
{
    int unread = 0;
    ioctl(channel->socket.fd, SIOCOUTQ, &unread);

    timer_start(&channel->limit, MILLISECONDS(SYNC_LIMIT_MS));
    if (channel->framing.sync_id == 0 || unread == 0) {
        g_autofree char *request = qga_framing_begin_sync(&channel->framing);
        send_text(channel, request);
    }
}

void qga_channel_execute(QgaChannel *channel, const char *command, json_object *arguments,
                         GTask *task)
{
    GError *error = NULL;
    if (!qga_channel_connect(channel, &error) || channel->socket.fd < 0 ||
        qga_greeting_is_from_monitor(&channel->greeting)) {
        task_give_error(task, error ? error : silence_error(channel));
        return;
    }

    g_autofree char *request = agent_format_request(command, arguments);
    channel->task = task;
    channel->asks_for_interfaces = g_str_equal(command, AGENT_INTERFACES_COMMAND);
    channel->request = g_strconcat(request, "\n", NULL);
    if (channel->framing.synchronised)
        send_request(channel);
    else
        synchronise(channel);
}

/* Receiving */

static void on_synchronised(QgaChannel *channel)
{
    channel->greeting.is_from_agent = true;
    if (channel->request)
        send_request(channel);
    else
        channel->agent_returned(channel->data);
}

static bool repeats_last_interfaces(const QgaChannel *channel, const GString *line)
{
    const char *last = channel->last_interfaces;
    return channel->asks_for_interfaces && last && strlen(last) == line->len &&
           memcmp(last, line->str, line->len) == 0;
}

static void remember_interfaces(QgaChannel *channel, const GString *line, json_object *reply)
{
    g_clear_pointer(&channel->last_interfaces, g_free);
    if (json_member(reply, "return", json_type_array))
        channel->last_interfaces = g_strdup(line->str);
}

static void give_unchanged(GTask *task)
{
    g_task_return_pointer(task, NULL, NULL);
    g_object_unref(task);
}

static void on_line(QgaChannel *channel, bool more_follows)
{
    const GString *line = channel->framing.line;
    const bool is_repeat = repeats_last_interfaces(channel, line);
    GError *error = NULL;
    g_autoptr(json_object) reply = is_repeat ? NULL : json_read(line->str, line->len, &error);

    if (error) {
        fail_command(channel, error);
        return;
    }
    if (reply && channel->task && channel->asks_for_interfaces)
        remember_interfaces(channel, line, reply);

    if (loop_now(channel->limit.loop) - channel->sent_at < SECONDS(FIRST_COMMAND_LIMIT_S))
        channel->command_limit_s = FIRST_COMMAND_LIMIT_S;

    /* A line that answers no command would put every later reply out of step, so synchronise
     * again. */
    if (!channel->task || more_follows)
        qga_framing_clear(&channel->framing);
    if (channel->task && is_repeat)
        give_unchanged(take_task(channel));
    else if (channel->task)
        agent_give_reply(take_task(channel), reply);
}

static void on_readable(GIOCondition condition, void *data)
{
    QgaChannel *channel = data;
    char buffer[64 * 1024];
    const ssize_t length = recv(channel->socket.fd, buffer, sizeof buffer, 0);

    if (length < 0 && errno == EAGAIN)
        return;
    if (length <= 0) {
        qga_channel_disconnect(channel);
        return;
    }
    qga_greeting_add(&channel->greeting, buffer, length);
    if (qga_greeting_is_from_monitor(&channel->greeting)) {
        fail_command(channel, silence_error(channel));
        return;
    }

    /* We send one command at a time, so whatever follows a reply in the same read answers
     * nothing. */
    const char *rest = buffer;
    size_t size = length;
    switch (qga_framing_feed(&channel->framing, &rest, &size)) {
    case QGA_FRAMING_SYNCHRONISED:
        on_synchronised(channel);
        break;
    case QGA_FRAMING_LINE:
        on_line(channel, size > 0);
        break;
    case QGA_FRAMING_TOO_LONG:
        hang_up(channel, g_error_new(REASON_ERROR, REASON_BAD_REPLY,
                                     "The agent's reply is larger than the limit of %d MiB.",
                                     MAX_REPLY_MIB));
        break;
    case QGA_FRAMING_NEEDS_MORE:
        break;
    }
}

/* Connecting */

static void set_connect_error(const QgaChannel *channel, int problem, GError **error)
{
    if (problem == ENOENT || problem == ECONNREFUSED)
        g_set_error(error, REASON_ERROR, REASON_NOT_RUNNING,
                    "Nothing listens on %s: %s. Start the VM with a guest agent socket there.",
                    channel->path, g_strerror(problem));
    else if (problem == EACCES || problem == EPERM)
        g_set_error(error, REASON_ERROR, REASON_DENIED,
                    "Cannot connect to %s: %s. Run as a user who may write to that socket.",
                    channel->path, g_strerror(problem));
    else
        g_set_error(error, REASON_ERROR, REASON_UNREACHABLE, "Cannot connect to %s: %s.%s",
                    channel->path, g_strerror(problem), descriptor_advice(problem));
}

bool qga_channel_connect(QgaChannel *channel, GError **error)
{
    if (channel->socket.fd >= 0)
        return true;

    struct sockaddr_un peer = { .sun_family = AF_UNIX };
    g_strlcpy(peer.sun_path, channel->path, sizeof peer.sun_path);

    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && connect(fd, (struct sockaddr *)&peer, sizeof peer) == 0) {
        channel->greeting = (QgaGreeting){ 0 };
        watch_start(&channel->socket, fd, G_IO_IN);
        return true;
    }

    const int problem = errno;
    if (fd >= 0)
        close(fd);
    if (problem != EAGAIN)
        set_connect_error(channel, problem, error);
    return problem == EAGAIN;
}

QgaChannel *qga_channel_new(Loop *loop, const char *path, LoopFunc agent_returned, void *data)
{
    QgaChannel *channel = g_new0(QgaChannel, 1);
    channel->path = g_strdup(path);
    channel->agent_returned = agent_returned;
    channel->data = data;
    channel->command_limit_s = FIRST_COMMAND_LIMIT_S;
    watch_init(&channel->socket, loop, on_readable, channel);
    timer_init(&channel->limit, loop, on_limit, channel);
    return channel;
}

void qga_channel_free(QgaChannel *channel)
{
    qga_channel_disconnect(channel);
    g_free(channel->path);
    g_free(channel);
}
