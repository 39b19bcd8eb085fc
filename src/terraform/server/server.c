/* The launch, the listening socket, the workers, and the end. */
#include "terraform/server/server.h"

#include <errno.h>
#include <glib-unix.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "terraform/server/link.h"
#include "terraform/server/service.h"

/* How long handlers get to clean up after Terraform has gone. Some calls cannot be cancelled. */
enum {
    GRACE_SECONDS = 30
};

typedef struct {
    GMainContext *context; /* not the global one, which libvirt's event loop takes */
    SSL_CTX *tls;
    Service *service;
    GThreadPool *workers;
    GSList *links;
    unsigned n_jobs;
    bool cli_gone;
} Server;

typedef struct {
    Server *server;
    Link *link;
    int32_t stream;
    char *method;
    GBytes *request;
    GBytes *reply;
    GError *error;
} Job;

static void attach(Server *server, GSource *source, GSourceFunc callback, void *data)
{
    g_source_set_callback(source, callback, data, NULL);
    g_source_attach(source, server->context);
    g_source_unref(source);
}

static gboolean on_job_done(void *data)
{
    Job *job = data;

    link_reply(job->link, job->stream, job->reply, job->error);
    job->server->n_jobs--;
    link_unref(job->link);
    g_free(job->method);
    g_bytes_unref(job->request);
    g_clear_pointer(&job->reply, g_bytes_unref);
    g_clear_error(&job->error);
    g_free(job);
    return G_SOURCE_REMOVE;
}

static void run_job(void *data, void *unused)
{
    Job *job = data;

    job->reply = service_call(job->server->service, job->method, job->request, &job->error);

    /* The pool does not join its threads, so their state must not wait for them to end. */
    OPENSSL_thread_stop();
    attach(job->server, g_idle_source_new(), on_job_done, job);
}

static void on_request(Link *link, int32_t stream, const char *method, GBytes *message, void *data)
{
    Server *server = data;

    /* A stream for our output, which Terraform also reads from the pipes. It may stay open. */
    if (g_str_has_prefix(method, "/plugin.GRPCStdio/"))
        return;
    if (g_str_equal(method, "/plugin.GRPCController/Shutdown")) {
        g_autoptr(GBytes) empty = g_bytes_new(NULL, 0);

        service_abandon(server->service);
        link_reply(link, stream, empty, NULL);
        return;
    }

    Job *job = g_new(Job, 1);
    *job = (Job){ .server = server,
                  .link = link_ref(link),
                  .stream = stream,
                  .method = g_strdup(method),
                  .request = g_bytes_ref(message) };
    server->n_jobs++;
    g_thread_pool_push(server->workers, job, NULL);
}

static gboolean on_grace_over(void *unused)
{
    _exit(EXIT_FAILURE);
}

static void end_serving(Server *server)
{
    if (server->cli_gone)
        return;
    server->cli_gone = true;
    service_abandon(server->service);
    attach(server, g_timeout_source_new_seconds(GRACE_SECONDS), on_grace_over, NULL);
}

static bool cli_is_connected(const Server *server)
{
    for (const GSList *each = server->links; each; each = each->next) {
        if (link_is_authenticated(each->data))
            return true;
    }
    return false;
}

static void on_link_closed(Link *link, void *data)
{
    Server *server = data;

    server->links = g_slist_remove(server->links, link);
    if (link_is_authenticated(link) && !cli_is_connected(server))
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
    const LinkEvents events = { on_request, on_link_closed, server };
    const int socket = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

    if (socket < 0)
        return G_SOURCE_CONTINUE;
    if (is_our_user(socket))
        server->links = g_slist_prepend(server->links, link_open(socket, server->tls, &events));
    else
        close(socket);
    return G_SOURCE_CONTINUE;
}

/* Nobody reads our output any more: this shows Terraform's death even before it has connected. */
static gboolean on_output_closed(int output, GIOCondition condition, void *server)
{
    end_serving(server);
    return G_SOURCE_REMOVE;
}

/* Calls end as after a Ctrl-C, and their replies still go out, so that the state is recorded. */
static gboolean on_terminate(void *data)
{
    Server *server = data;

    service_stop(server->service);
    if (!cli_is_connected(server))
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

/* The name is abstract, so there is no file to leave behind, nor a TMPDIR to be too long. */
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
    while (!server->cli_gone || server->n_jobs > 0)
        g_main_context_iteration(server->context, true);
    while (server->links)
        link_close(server->links->data);
    g_main_context_pop_thread_default(server->context);
}

bool server_is_expected(void)
{
    return g_strcmp0(g_getenv("TF_PLUGIN_MAGIC_COOKIE"),
                     "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2") == 0;
}

bool server_run(const TfProvider *provider, GError **error)
{
    if (!check_protocol(error))
        return false;

    /* GLib's idle workers end when they please, even during exit(). OpenSSL's own cleanup there
     * would free the state of such a thread a second time. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);

    g_autoptr(SSL_CTX) tls = tls_context_new(g_getenv("PLUGIN_CLIENT_CERT"), error);
    if (!tls)
        return false;

    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *name = g_strconcat("guestip-", unique, NULL);
    const int listener = listen_on(name, error);
    if (listener < 0)
        return false;

    g_autoptr(Service) service = service_new(provider);
    g_autoptr(GMainContext) context = g_main_context_new();
    g_autofree char *certificate = tls_context_print_certificate(tls);
    /* Terraform limits how many calls run at once, and a stop must never queue behind them. */
    Server server = { context, tls, service,
                      .workers = g_thread_pool_new(run_job, NULL, -1, false, NULL) };

    handle_signals(&server);
    printf("1|6|unix|@%s|grpc|%s\n", name, certificate);
    fflush(stdout);
    serve(&server, listener);

    g_thread_pool_free(server.workers, false, true);
    close(listener);
    return true;
}
