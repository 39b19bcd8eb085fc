/* Moves bytes between a socket and a gRPC session. */
#include "terraform/protocol/grpc-connection.h"

#include <errno.h>
#include <openssl/err.h>
#include <sys/socket.h>
#include <unistd.h>

/* The connection is a GSource of its own, since the events that it polls for change as it writes.
 */
struct GrpcConnection {
    GSource source;
    void *poll_tag;
    int socket;
    SSL *tls;
    bool authenticated;
    GrpcSession *grpc;
    GByteArray *output;
    GrpcConnectionClosedFunc closed;
    void *data;
};

/* Tells whether a TLS call that made no progress can be tried again when the socket is ready, and
 * adds to *awaited the event that it needs. */
static bool tls_must_wait(GrpcConnection *connection, int result, GIOCondition *awaited)
{
    const int reason = SSL_get_error(connection->tls, result);

    if (reason == SSL_ERROR_WANT_WRITE)
        *awaited |= G_IO_OUT;
    return reason == SSL_ERROR_WANT_READ || reason == SSL_ERROR_WANT_WRITE;
}

/* Does the same after a read (G_IO_IN) or a write (G_IO_OUT), with or without TLS. */
static bool must_wait(GrpcConnection *connection, ssize_t result, GIOCondition direction,
                      GIOCondition *awaited)
{
    if (connection->tls)
        return tls_must_wait(connection, (int)result, awaited);
    *awaited |= direction;
    return result < 0 && (errno == EAGAIN || errno == EINTR);
}

static bool read_all(GrpcConnection *connection, GIOCondition *awaited)
{
    uint8_t buffer[16384];

    for (;;) {
        ERR_clear_error();
        const ssize_t length = connection->tls ? SSL_read(connection->tls, buffer, sizeof buffer)
                                               : recv(connection->socket, buffer, sizeof buffer, 0);

        if (length <= 0)
            return must_wait(connection, length, G_IO_IN, awaited);
        if (!grpc_session_receive(connection->grpc, buffer, length))
            return false;
    }
}

static bool write_all(GrpcConnection *connection, GIOCondition *awaited)
{
    const bool usable = grpc_session_take_output(connection->grpc, connection->output);
    bool can_go_on = true;
    unsigned written = 0;

    while (written < connection->output->len) {
        const uint8_t *bytes = connection->output->data + written;
        const unsigned count = connection->output->len - written;

        ERR_clear_error();
        const ssize_t length = connection->tls
                                   ? SSL_write(connection->tls, bytes, (int)count)
                                   : send(connection->socket, bytes, count, MSG_NOSIGNAL);
        if (length <= 0) {
            can_go_on = must_wait(connection, length, G_IO_OUT, awaited);
            break;
        }
        written += length;
    }
    g_byte_array_remove_range(connection->output, 0, written);
    return usable && can_go_on;
}

static bool is_in_handshake(const GrpcConnection *connection)
{
    return connection->tls && !connection->authenticated;
}

static bool make_progress(GrpcConnection *connection, GIOCondition *awaited)
{
    if (is_in_handshake(connection)) {
        ERR_clear_error();
        const int result = SSL_accept(connection->tls);

        if (result != 1)
            return tls_must_wait(connection, result, awaited);
        connection->authenticated = true;
    }
    return read_all(connection, awaited) && write_all(connection, awaited);
}

/* Other sources add to the session's output, which wakes this one. While earlier output is still
 * unsent the socket is full, and polling wakes it instead. */
static gboolean prepare(GSource *source, int *timeout)
{
    GrpcConnection *connection = (GrpcConnection *)source;

    *timeout = -1;
    return !is_in_handshake(connection) && connection->output->len == 0 &&
           grpc_session_has_output(connection->grpc);
}

static gboolean dispatch(GSource *source, GSourceFunc unused, void *unused_data)
{
    GrpcConnection *connection = (GrpcConnection *)source;
    GIOCondition awaited = G_IO_IN;

    if (make_progress(connection, &awaited))
        g_source_modify_unix_fd(source, connection->poll_tag, awaited);
    else
        grpc_connection_close(connection);
    return G_SOURCE_CONTINUE;
}

static void finalize(GSource *source)
{
    GrpcConnection *connection = (GrpcConnection *)source;

    g_byte_array_unref(connection->output);
    SSL_free(connection->tls);
    close(connection->socket);
}

GrpcConnection *grpc_connection_open(GMainContext *context, int socket, SSL_CTX *tls,
                                     GrpcSession *session, GrpcConnectionClosedFunc closed,
                                     void *data)
{
    static GSourceFuncs functions = { prepare, .dispatch = dispatch, .finalize = finalize };
    g_autoptr(GSource) source = g_source_new(&functions, sizeof(GrpcConnection));
    GrpcConnection *connection = (GrpcConnection *)source;

    connection->socket = socket;
    connection->tls = tls ? SSL_new(tls) : NULL;
    if (tls && (!connection->tls || !SSL_set_fd(connection->tls, socket)))
        g_error("out of memory");
    connection->grpc = session;
    connection->output = g_byte_array_new();
    connection->closed = closed;
    connection->data = data;
    connection->poll_tag = g_source_add_unix_fd(source, socket, G_IO_IN);
    g_source_attach(source, context);
    return connection;
}

void grpc_connection_close(GrpcConnection *connection)
{
    connection->closed(connection, connection->data);
    g_clear_pointer(&connection->grpc, grpc_session_free);
    g_source_destroy(&connection->source);
}

GrpcSession *grpc_connection_get_session(const GrpcConnection *connection)
{
    return connection->grpc;
}

bool grpc_connection_is_authenticated(const GrpcConnection *connection)
{
    return connection->authenticated;
}
