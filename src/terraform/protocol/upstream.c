/* Starts, calls and ends the upstream provider. */
#include "terraform/protocol/upstream.h"

#include <errno.h>
#include <gio/gio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "terraform/protocol/grpc-connection.h"
#include "terraform/protocol/handshake.h"

enum {
    MAX_HANDSHAKE_LENGTH = 4096,
    /* How long the provider gets to exit. Terraform gives us 2 s in all. */
    EXIT_MILLISECONDS = 1500,
};

struct Upstream {
    char *path;
    GSubprocess *process;
    int protocol;
    GMainContext *context;
    GrpcConnection *connection; /* NULL until it has connected, and once it has gone */
};

/* A blocking call, on its way from a worker to the context's thread and back. */
typedef struct {
    Upstream *upstream;
    const char *method;
    GBytes *request;
    GBytes *reply;
    GError *error;
    GAsyncQueue *done;
} BlockingCall;

/* Terraform waits for the standard error that the child shares with us, so a child that outlived
 * us would hang it. The umask keeps other users from connecting to the child's socket. */
static void set_up_child(void *on_hangup)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigaction(SIGHUP, on_hangup, NULL);
    umask(umask(0) | S_IWGRP | S_IWOTH);
}

Upstream *upstream_spawn(const char *path, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDIN_INHERIT | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    struct sigaction on_hangup;

    /* Without this variable the provider serves without TLS, which saves it from making a P-521 key
     * at each launch. connect_and_unlink() keeps other clients out instead. */
    g_subprocess_launcher_unsetenv(launcher, "PLUGIN_CLIENT_CERT");
    /* GLib resets this signal in a child, but under nohup it has to stay ignored. */
    sigaction(SIGHUP, NULL, &on_hangup);
    g_subprocess_launcher_set_child_setup(launcher, set_up_child, &on_hangup, NULL);

    GSubprocess *process = g_subprocess_launcher_spawn(launcher, error, absolute, NULL);
    if (!process)
        return NULL;

    Upstream *upstream = g_new0(Upstream, 1);
    upstream->path = g_strdup(path);
    upstream->process = process;
    return upstream;
}

static char *read_first_line(GInputStream *output, GError **error)
{
    char text[MAX_HANDSHAKE_LENGTH + 1] = "";
    size_t length = 0;

    while (length < MAX_HANDSHAKE_LENGTH && !memchr(text, '\n', length)) {
        const ssize_t count =
            g_input_stream_read(output, text + length, MAX_HANDSHAKE_LENGTH - length, NULL, error);

        if (count < 0)
            return NULL;
        if (count == 0)
            break;
        length += count;
    }
    if (length == 0) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "it ended without a handshake");
        return NULL;
    }
    return g_strndup(text, strcspn(text, "\r\n"));
}

/* Once the socket's file is gone, nobody else can connect to it. That happens before the provider
 * is given any credential. */
static int connect_and_unlink(const char *path, GError **error)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    if (fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
        unlink(path) == 0)
        return fd;

    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "cannot connect to its socket %s: %s", path,
                g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

/* What a plugin prints after its handshake means nothing, but a full pipe would block it. */
static gboolean discard_output(GObject *output, void *unused)
{
    char buffer[4096];

    return g_pollable_input_stream_read_nonblocking(G_POLLABLE_INPUT_STREAM(output), buffer,
                                                    sizeof buffer, NULL, NULL) > 0;
}

static void on_connection_closed(GrpcConnection *connection, void *data)
{
    Upstream *upstream = data;

    upstream->connection = NULL;
}

bool upstream_connect(Upstream *upstream, GMainContext *context, GError **error)
{
    GInputStream *output = g_subprocess_get_stdout_pipe(upstream->process);
    g_autofree char *line = read_first_line(output, error);
    g_autofree char *socket_path = line ? handshake_parse(line, &upstream->protocol, error) : NULL;
    const int socket = socket_path ? connect_and_unlink(socket_path, error) : -1;

    if (socket < 0) {
        g_prefix_error(error, "cannot use the provider %s: ", upstream->path);
        return false;
    }

    g_autoptr(GSource) source =
        g_pollable_input_stream_create_source(G_POLLABLE_INPUT_STREAM(output), NULL);
    g_source_set_callback(source, G_SOURCE_FUNC(discard_output), NULL, NULL);
    g_source_attach(source, context);

    upstream->context = g_main_context_ref(context);
    upstream->connection = grpc_connection_open(context, socket, NULL,
                                                grpc_session_new_client(UPSTREAM_MAX_MESSAGE_MIB),
                                                on_connection_closed, upstream);
    return true;
}

static gboolean kill_process(void *process)
{
    g_subprocess_force_exit(process);
    return G_SOURCE_REMOVE;
}

static void on_exited(GObject *process, GAsyncResult *result, void *exited)
{
    *(bool *)exited = true;
}

static void shut_down(Upstream *upstream)
{
    g_autoptr(GSource) deadline =
        g_timeout_source_new(upstream->connection ? EXIT_MILLISECONDS : 0);
    bool exited = false;

    upstream_notify(upstream, "/plugin.GRPCController/Shutdown");
    g_source_set_callback(deadline, kill_process, upstream->process, NULL);
    g_source_attach(deadline, upstream->context);

    g_main_context_push_thread_default(upstream->context);
    g_subprocess_wait_async(upstream->process, NULL, on_exited, &exited);
    while (!exited)
        g_main_context_iteration(upstream->context, true);
    g_main_context_pop_thread_default(upstream->context);
    g_source_destroy(deadline);
}

void upstream_free(Upstream *upstream)
{
    if (upstream->context) {
        shut_down(upstream);
    } else {
        g_subprocess_force_exit(upstream->process);
        g_subprocess_wait(upstream->process, NULL, NULL);
    }
    if (upstream->connection)
        grpc_connection_close(upstream->connection);
    g_clear_pointer(&upstream->context, g_main_context_unref);
    g_object_unref(upstream->process);
    g_free(upstream->path);
    g_free(upstream);
}

int upstream_get_protocol(const Upstream *upstream)
{
    return upstream->protocol;
}

GrpcCall *upstream_start_call(Upstream *upstream, const char *method, GError **error)
{
    if (upstream->connection)
        return grpc_call_start(grpc_connection_get_session(upstream->connection), method, error);
    g_set_error(error, GRPC_ERROR, GRPC_UNAVAILABLE, "the provider %s has exited", upstream->path);
    return NULL;
}

void upstream_notify(Upstream *upstream, const char *method)
{
    GrpcCall *call = upstream_start_call(upstream, method, NULL);
    g_autoptr(GBytes) empty = g_bytes_new(NULL, 0);

    if (call) {
        grpc_call_send(call, empty);
        grpc_call_end_requests(call);
    }
}

static void on_reply(GBytes *message, void *data)
{
    BlockingCall *blocking = data;

    if (!blocking->reply)
        blocking->reply = g_bytes_ref(message);
}

/* The caller may wake up and drop the queue before the push has returned, so the push holds a
 * reference of its own. */
static void wake_caller(BlockingCall *blocking)
{
    g_autoptr(GAsyncQueue) done = g_async_queue_ref(blocking->done);

    g_async_queue_push(done, blocking);
}

/* A reply that has arrived whole counts even if its status is lost, since it may be the only record
 * of a new VM. */
static void on_ended(const GError *error, void *data)
{
    BlockingCall *blocking = data;

    if (!blocking->reply) {
        blocking->error = error
                              ? g_error_copy(error)
                              : g_error_new(GRPC_ERROR, GRPC_INTERNAL, "the reply has no message");
    }
    wake_caller(blocking);
}

static gboolean start_blocking_call(void *data)
{
    static const GrpcListener listener = { .message = on_reply, .ended = on_ended };
    BlockingCall *blocking = data;
    GrpcCall *call = upstream_start_call(blocking->upstream, blocking->method, &blocking->error);

    if (!call) {
        wake_caller(blocking);
        return G_SOURCE_REMOVE;
    }
    grpc_call_listen(call, &listener, blocking);
    grpc_call_send(call, blocking->request);
    grpc_call_end_requests(call);
    return G_SOURCE_REMOVE;
}

GBytes *upstream_call(Upstream *upstream, const char *method, GBytes *request, GError **error)
{
    g_autoptr(GAsyncQueue) done = g_async_queue_new();
    g_autoptr(GSource) source = g_idle_source_new();
    BlockingCall blocking = { upstream, method, request, .done = done };

    g_source_set_priority(source, G_PRIORITY_DEFAULT);
    g_source_set_callback(source, start_blocking_call, &blocking, NULL);
    g_source_attach(source, upstream->context);
    g_async_queue_pop(done);
    if (blocking.error)
        g_propagate_error(error, blocking.error);
    return blocking.reply;
}
