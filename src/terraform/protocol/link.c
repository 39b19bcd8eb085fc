/* Moving bytes between a socket and a gRPC session. */
#include "terraform/protocol/link.h"

#include <errno.h>
#include <openssl/err.h>
#include <sys/socket.h>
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
    LinkClosedFunc closed;
    void *data;
};

/* After a TLS call that did nothing: whether it can be tried again. */
static bool tls_must_wait(Link *link, int result, GIOCondition *awaited)
{
    const int reason = SSL_get_error(link->tls, result);

    if (reason == SSL_ERROR_WANT_WRITE)
        *awaited |= G_IO_OUT;
    return reason == SSL_ERROR_WANT_READ || reason == SSL_ERROR_WANT_WRITE;
}

/* The same after a read (G_IO_IN) or a write (G_IO_OUT), with or without TLS. */
static bool must_wait(Link *link, ssize_t result, GIOCondition direction, GIOCondition *awaited)
{
    if (link->tls)
        return tls_must_wait(link, (int)result, awaited);
    *awaited |= direction;
    return result < 0 && (errno == EAGAIN || errno == EINTR);
}

static bool read_all(Link *link, GIOCondition *awaited)
{
    uint8_t buffer[16384];

    for (;;) {
        ERR_clear_error();
        const ssize_t length = link->tls ? SSL_read(link->tls, buffer, sizeof buffer)
                                         : recv(link->socket, buffer, sizeof buffer, 0);

        if (length <= 0)
            return must_wait(link, length, G_IO_IN, awaited);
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
        const uint8_t *bytes = link->output->data + written;
        const unsigned count = link->output->len - written;

        ERR_clear_error();
        const ssize_t length = link->tls ? SSL_write(link->tls, bytes, (int)count)
                                         : send(link->socket, bytes, count, MSG_NOSIGNAL);
        if (length <= 0) {
            can_go_on = must_wait(link, length, G_IO_OUT, awaited);
            break;
        }
        written += length;
    }
    g_byte_array_remove_range(link->output, 0, written);
    return usable && can_go_on;
}

static bool is_in_handshake(const Link *link)
{
    return link->tls && !link->authenticated;
}

static bool make_progress(Link *link, GIOCondition *awaited)
{
    if (is_in_handshake(link)) {
        ERR_clear_error();
        const int result = SSL_accept(link->tls);

        if (result != 1)
            return tls_must_wait(link, result, awaited);
        link->authenticated = true;
    }
    return read_all(link, awaited) && write_all(link, awaited);
}

/* Other sources add to the session's output. Once the socket is full, polling takes over. */
static gboolean prepare(GSource *source, int *timeout)
{
    Link *link = (Link *)source;

    *timeout = -1;
    return !is_in_handshake(link) && link->output->len == 0 && grpc_session_has_output(link->grpc);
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

    g_byte_array_unref(link->output);
    SSL_free(link->tls);
    close(link->socket);
}

Link *link_open(GMainContext *context, int socket, SSL_CTX *tls, GrpcSession *session,
                LinkClosedFunc closed, void *data)
{
    static GSourceFuncs functions = { prepare, .dispatch = dispatch, .finalize = finalize };
    g_autoptr(GSource) source = g_source_new(&functions, sizeof(Link));
    Link *link = (Link *)source;

    link->socket = socket;
    link->tls = tls ? SSL_new(tls) : NULL;
    if (tls && (!link->tls || !SSL_set_fd(link->tls, socket)))
        g_error("out of memory");
    link->grpc = session;
    link->output = g_byte_array_new();
    link->closed = closed;
    link->data = data;
    link->poll_tag = g_source_add_unix_fd(source, socket, G_IO_IN);
    g_source_attach(source, context);
    return link;
}

void link_close(Link *link)
{
    link->closed(link, link->data);
    g_clear_pointer(&link->grpc, grpc_session_free);
    g_source_destroy(&link->source);
}

GrpcSession *link_get_session(const Link *link)
{
    return link->grpc;
}

bool link_is_authenticated(const Link *link)
{
    return link->authenticated;
}
