/* Listens for Terraform, handles signals, and decides when the process ends. */
#include "terraform/protocol/server.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib-unix.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "terraform/protocol/grpc-connection.h"

enum {
    /* How long handlers get to clean up after Terraform has gone. Some cannot be cancelled. */
    CLEANUP_SECONDS = 30,
    MAX_MESSAGE_MIB = 64,
};

typedef struct {
    GMainContext *context; /* not the global context, which libvirt's event loop takes */
    SSL_CTX *tls;
    const ServerCallbacks *callbacks;
    Dispatcher *dispatcher;
    GSList *connections;
    GPtrArray *sources; /* the GSources that must not outlive this struct */
    bool terraform_exited;
} Server;

static void attach(Server *server, GSource *source, GSourceFunc callback, void *data)
{
    g_source_set_callback(source, callback, data, NULL);
    g_source_attach(source, server->context);
    g_ptr_array_add(server->sources, source);
}

static void detach(void *source)
{
    g_source_destroy(source);
    g_source_unref(source);
}

static gboolean on_cleanup_timeout(void *unused)
{
    _exit(EXIT_FAILURE);
}

static void end_serving(Server *server)
{
    if (server->terraform_exited)
        return;
    server->terraform_exited = true;
    server->callbacks->abandon(server->callbacks->data);
    attach(server, g_timeout_source_new_seconds(CLEANUP_SECONDS), on_cleanup_timeout, NULL);
}

static bool terraform_is_connected(const Server *server)
{
    for (const GSList *each = server->connections; each; each = each->next) {
        if (grpc_connection_is_authenticated(each->data))
            return true;
    }
    return false;
}

static void on_connection_closed(GrpcConnection *connection, void *data)
{
    Server *server = data;

    server->connections = g_slist_remove(server->connections, connection);
    if (grpc_connection_is_authenticated(connection) && !terraform_is_connected(server))
        end_serving(server);
}

static bool is_our_user(int socket)
{
    struct ucred peer = { 0 };
    socklen_t size = sizeof peer;

    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

static gboolean on_connection(int listener, GIOCondition condition, void *data)
{
    Server *server = data;
    const int socket = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

    if (socket < 0)
        return G_SOURCE_CONTINUE;
    if (!is_our_user(socket)) {
        close(socket);
        return G_SOURCE_CONTINUE;
    }

    const unsigned limit = server->callbacks->upstream ? UPSTREAM_MAX_MESSAGE_MIB : MAX_MESSAGE_MIB;
    GrpcSession *session = grpc_session_new_server(limit, dispatcher_accept, server->dispatcher);
    GrpcConnection *connection = grpc_connection_open(server->context, socket, server->tls, session,
                                                      on_connection_closed, server);

    server->connections = g_slist_prepend(server->connections, connection);
    return G_SOURCE_CONTINUE;
}

/* Nobody reads our output any more. This shows that Terraform has died, even if it had not yet
 * connected. */
static gboolean on_output_closed(int output, GIOCondition condition, void *server)
{
    end_serving(server);
    return G_SOURCE_REMOVE;
}

/* Cancels the calls as a Ctrl-C does. Their replies still go out, so that the state is recorded. */
static gboolean on_terminate(void *data)
{
    Server *server = data;

    server->callbacks->stop(server->callbacks->data);
    if (!terraform_is_connected(server))
        end_serving(server);
    return G_SOURCE_CONTINUE;
}

/* Unlike SIG_IGN, a handler is not inherited by a child such as ssh. */
static void ignore_signal(int number)
{
}

static bool is_ignored(int number)
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void handle_signals(Server *server)
{
    const struct sigaction ignore = { .sa_handler = ignore_signal, .sa_flags = SA_RESTART };

    /* A terminal sends Ctrl-C to us too, but it is Terraform that decides to stop. */
    sigaction(SIGINT, &ignore, NULL);
    sigaction(SIGPIPE, &ignore, NULL);
    attach(server, g_unix_signal_source_new(SIGTERM), on_terminate, server);
    /* Under nohup, Terraform goes on after a logout, and so must its calls. */
    if (!is_ignored(SIGHUP))
        attach(server, g_unix_signal_source_new(SIGHUP), on_terminate, server);
}

/* The socket has an abstract name. So a killed provider leaves no file behind, and a long TMPDIR
 * cannot make the name too long. */
static int listen_on(const char *name, GError **error)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    const size_t length = g_strlcpy(address.sun_path + 1, name, sizeof address.sun_path - 1);
    const socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 + length;
    const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (listener >= 0 && bind(listener, (struct sockaddr *)&address, size) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;

    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "cannot listen on a socket: %s",
                g_strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

static bool check_protocol(GError **error)
{
    const char *offered = g_getenv("PLUGIN_PROTOCOL_VERSIONS");
    g_auto(GStrv) versions = g_strsplit(offered ? offered : "", ",", -1);

    if (g_strv_contains((const char *const *)versions, "6"))
        return true;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                "this provider needs plugin protocol 6: OpenTofu, or Terraform 1.0 or later");
    return false;
}

static void serve(Server *server, int listener)
{
    attach(server, g_unix_fd_source_new(listener, G_IO_IN), G_SOURCE_FUNC(on_connection), server);
    attach(server, g_unix_fd_source_new(STDOUT_FILENO, G_IO_ERR | G_IO_HUP),
           G_SOURCE_FUNC(on_output_closed), server);

    g_main_context_push_thread_default(server->context);
    while (!server->terraform_exited || dispatcher_is_busy(server->dispatcher))
        g_main_context_iteration(server->context, true);
    while (server->connections)
        grpc_connection_close(server->connections->data);
    g_main_context_pop_thread_default(server->context);
}

bool server_is_expected(void)
{
    return g_strcmp0(g_getenv("TF_PLUGIN_MAGIC_COOKIE"),
                     "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2") == 0;
}

bool server_run(const ServerCallbacks *callbacks, GError **error)
{
    /* An upstream provider chooses the protocol itself. */
    if (!callbacks->upstream && !check_protocol(error))
        return false;

    /* GLib's idle workers end when they please, even during exit(). OpenSSL's own cleanup there
     * would free the state of such a thread a second time. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);

    /* Our certificate is made first, since the upstream provider is still starting up. */
    g_autoptr(SSL_CTX) tls = tls_context_new(g_getenv("PLUGIN_CLIENT_CERT"), error);
    g_autoptr(GMainContext) context = g_main_context_new();
    if (!tls || (callbacks->upstream && !upstream_connect(callbacks->upstream, context, error)))
        return false;

    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *name = g_strconcat("guestip-", unique, NULL);
    const int listener = listen_on(name, error);
    if (listener < 0)
        return false;

    const int protocol = callbacks->upstream ? upstream_get_protocol(callbacks->upstream) : 6;
    g_autofree char *certificate = tls_context_print_certificate(tls);
    g_autoptr(Dispatcher) dispatcher = dispatcher_new(context, callbacks);
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(detach);
    Server server = { context, tls, callbacks, dispatcher, .sources = sources };

    handle_signals(&server);
    printf("1|%d|unix|@%s|grpc|%s\n", protocol, name, certificate);
    fflush(stdout);
    serve(&server, listener);
    close(listener);
    return true;
}
