/* Moving bytes between a TLS socket and a gRPC session. */
#include "terraform/server/link.h"

#include <openssl/err.h>
#include <unistd.h>

/* A source of its own, since what it polls for changes with each write. */
struct Link {
    GSource source;
    void *poll_tag;
    int socket;
    SSL *tls;
    bool authenticated;
    GrpcSession *grpc;
    GByteArray *output;
    LinkEvents events;
};

/* After a TLS call that did nothing: whether it can be tried again. */
static bool must_wait(Link *link, int result, GIOCondition *awaited)
{
    const int reason = SSL_get_error(link->tls, result);

    if (reason == SSL_ERROR_WANT_WRITE)
        *awaited |= G_IO_OUT;
    return reason == SSL_ERROR_WANT_READ || reason == SSL_ERROR_WANT_WRITE;
}

static bool read_all(Link *link, GIOCondition *awaited)
{
    uint8_t buffer[16384];

    for (;;) {
        ERR_clear_error();
        const int length = SSL_read(link->tls, buffer, sizeof buffer);

        if (length <= 0)
            return must_wait(link, length, awaited);
        if (!grpc_session_receive(link->grpc, buffer, length))
            return false;
    }
}

static bool write_all(Link *link, GIOCondition *awaited)
{
    const bool usable = grpc_session_take_output(link->grpc, link->output);
    bool can_go_on = true;
    unsigned written = 0;

    while (written < link->output->len) {
        ERR_clear_error();
        const int length =
            SSL_write(link->tls, link->output->data + written, (int)(link->output->len - written));

        if (length <= 0) {
            can_go_on = must_wait(link, length, awaited);
            break;
        }
        written += length;
    }
    g_byte_array_remove_range(link->output, 0, written);
    return usable && can_go_on;
}

static bool make_progress(Link *link, GIOCondition *awaited)
{
    if (!link->authenticated) {
        ERR_clear_error();
        const int result = SSL_accept(link->tls);

        if (result != 1)
            return must_wait(link, result, awaited);
        link->authenticated = true;
    }
    return read_all(link, awaited) && write_all(link, awaited);
}

static gboolean dispatch(GSource *source, GSourceFunc unused, void *unused_data)
{
    Link *link = (Link *)source;
    GIOCondition awaited = G_IO_IN;

    if (make_progress(link, &awaited))
        g_source_modify_unix_fd(source, link->poll_tag, awaited);
    else
        link_close(link);
    return G_SOURCE_CONTINUE;
}

static void finalize(GSource *source)
{
    Link *link = (Link *)source;

    grpc_session_free(link->grpc);
    g_byte_array_unref(link->output);
    SSL_free(link->tls);
    close(link->socket);
}

static void on_request(int32_t stream, const char *method, GBytes *message, void *data)
{
    Link *link = data;

    link->events.request(link, stream, method, message, link->events.data);
}

Link *link_open(int socket, SSL_CTX *context, const LinkEvents *events)
{
    static GSourceFuncs functions = { .dispatch = dispatch, .finalize = finalize };
    g_autoptr(GSource) source = g_source_new(&functions, sizeof(Link));
    Link *link = (Link *)source;

    link->socket = socket;
    link->tls = SSL_new(context);
    if (!link->tls || !SSL_set_fd(link->tls, socket))
        g_error("out of memory");
    link->grpc = grpc_session_new(on_request, link);
    link->output = g_byte_array_new();
    link->events = *events;
    link->poll_tag = g_source_add_unix_fd(source, socket, G_IO_IN);
    g_source_attach(source, g_main_context_get_thread_default());
    return link;
}

Link *link_ref(Link *link)
{
    return (Link *)g_source_ref(&link->source);
}

void link_unref(Link *link)
{
    g_source_unref(&link->source);
}

void link_close(Link *link)
{
    if (g_source_is_destroyed(&link->source))
        return;
    link->events.closed(link, link->events.data);
    g_source_destroy(&link->source);
}

bool link_is_authenticated(const Link *link)
{
    return link->authenticated;
}

void link_reply(Link *link, int32_t stream, GBytes *message, const GError *error)
{
    if (g_source_is_destroyed(&link->source))
        return;
    grpc_session_reply(link->grpc, stream, message, error);
    g_source_modify_unix_fd(&link->source, link->poll_tag, G_IO_IN | G_IO_OUT);
}
