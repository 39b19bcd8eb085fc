/* Fuzzes what a gRPC peer sends after HTTP/2's opening. The same bytes go to our server,
 * which echoes each message, and to our client, which has started two calls. */
#include "fuzz.h"
#include "terraform/protocol/grpc.h"

#define PREFACE "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
#define SETTINGS "\0\0\0\4\0\0\0\0\0"

typedef struct {
    bool is_server;
    size_t received;
    unsigned n_open;
} Side;

/* A Call is freed at its last event, so that the sanitizer reports any event after that. */
typedef struct {
    Side *side;
    GrpcCall *call;
} Call;

static void on_message(GBytes *message, void *data)
{
    Call *call = data;

    call->side->received += g_bytes_get_size(message);
    if (call->side->is_server)
        grpc_call_send(call->call, message);
}

static void on_ended(const GError *error, void *data)
{
    Call *call = data;

    g_assert_true(!error || (error->code > 0 && g_utf8_validate(error->message, -1, NULL)));
    call->side->n_open--;
    g_free(call);
}

static void on_requests_ended(void *data)
{
    Call *call = data;

    g_assert_true(call->side->is_server);
    grpc_call_close(call->call, NULL);
    on_ended(NULL, call);
}

static void listen_to(GrpcCall *grpc_call, Side *side)
{
    static const GrpcListener listener = { on_message, on_requests_ended, on_ended };
    Call *call = g_new(Call, 1);

    *call = (Call){ side, grpc_call };
    side->n_open++;
    grpc_call_listen(grpc_call, &listener, call);
}

static void accept_call(GrpcCall *call, const char *method, void *side)
{
    g_autoptr(GError) error = g_error_new_literal(GRPC_ERROR, GRPC_UNIMPLEMENTED, method);

    if (g_str_has_prefix(method, "/tfplugin6."))
        listen_to(call, side);
    else
        grpc_call_close(call, error);
}

/* Feeds the input to the session in pieces, and then frees the session. */
static void feed(GrpcSession *session, const Side *side, const uint8_t *data, size_t size)
{
    g_autoptr(GByteArray) output = g_byte_array_new();
    const size_t piece = 1 + size % 97;

    g_assert_true(grpc_session_take_output(session, output));
    g_assert_true(grpc_session_receive(session, (const uint8_t *)SETTINGS, sizeof SETTINGS - 1));
    for (size_t at = 0; at < size; at += piece) {
        if (!grpc_session_receive(session, data + at, MIN(piece, size - at)) ||
            !grpc_session_take_output(session, output))
            break;
    }
    grpc_session_free(session);
    g_assert_cmpuint(side->received, <=, size);
    g_assert_cmpuint(side->n_open, ==, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Side server = { .is_server = true };
    Side client = { .is_server = false };
    GrpcSession *session = grpc_session_new_server(1, accept_call, &server);

    g_assert_true(grpc_session_receive(session, (const uint8_t *)PREFACE, sizeof PREFACE - 1));
    feed(session, &server, data, size);

    session = grpc_session_new_client(1);
    GrpcCall *unary = grpc_call_start(session, "/unary", NULL);
    listen_to(unary, &client);
    grpc_call_end_requests(unary);
    listen_to(grpc_call_start(session, "/stream", NULL), &client);
    feed(session, &client, data, size);
    return 0;
}
