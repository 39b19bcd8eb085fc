/* A client's side of a gRPC connection, after HTTP/2's opening. The server echoes each request. */
#include "fuzz.h"
#include "terraform/server/grpc.h"

static const char opening[] = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0";

typedef struct {
    GrpcSession *session;
    GHashTable *answered; /* stream ids */
    size_t received;
} Server;

static void echo(int32_t stream, const char *method, GBytes *message, void *data)
{
    Server *server = data;
    g_autoptr(GError) error = g_error_new_literal(GRPC_ERROR, GRPC_UNIMPLEMENTED, method);
    const bool is_known = g_str_has_prefix(method, "/tfplugin6.");

    g_assert_true(g_hash_table_add(server->answered, GINT_TO_POINTER(stream)));
    server->received += g_bytes_get_size(message);
    grpc_session_reply(server->session, stream, is_known ? message : NULL, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GHashTable) answered = g_hash_table_new(NULL, NULL);
    g_autoptr(GByteArray) output = g_byte_array_new();
    Server server = { .answered = answered };
    g_autoptr(GrpcSession) session = grpc_session_new(echo, &server);
    const size_t piece = 1 + size % 97;

    server.session = session;
    g_assert_true(grpc_session_receive(session, (const uint8_t *)opening, sizeof opening - 1));
    for (size_t at = 0; at < size; at += piece) {
        if (!grpc_session_receive(session, data + at, MIN(piece, size - at)) ||
            !grpc_session_take_output(session, output))
            break;
    }
    g_assert_cmpuint(server.received, <=, size);
    return 0;
}
