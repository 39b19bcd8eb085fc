/* gRPC over nghttp2. */
#include "terraform/server/grpc.h"

#include <nghttp2/nghttp2.h>

enum {
    PREFIX_LENGTH = 5, /* a flag for compression, then the message's length */
    MAX_MESSAGE_MIB = 64,
    WINDOW_SIZE = 4 << 20,
};

G_DEFINE_QUARK(guestip_grpc_error, grpc_error)

typedef struct {
    char *method;
    GByteArray *request; /* NULL once it has been passed on or refused */
    GByteArray *reply;
    size_t sent;
} Stream;

struct GrpcSession {
    nghttp2_session *http2;
    GHashTable *streams; /* by id */
    GrpcRequestFunc on_request;
    void *data;
};

static void stream_free(void *data)
{
    Stream *stream = data;

    g_clear_pointer(&stream->request, g_byte_array_unref);
    g_clear_pointer(&stream->reply, g_byte_array_unref);
    g_free(stream->method);
    g_free(stream);
}

static Stream *find_stream(GrpcSession *session, int32_t id)
{
    return g_hash_table_lookup(session->streams, GINT_TO_POINTER(id));
}

static nghttp2_nv header(const char *name, const char *value)
{
    return (nghttp2_nv){ (uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value), 0 };
}

static void send_status(GrpcSession *session, int32_t id, int status, const char *message)
{
    g_autofree char *code = g_strdup_printf("%d", status);
    g_autofree char *escaped = g_uri_escape_string(message, " :,\"", false);
    const nghttp2_nv headers[] = {
        header(":status", "200"),
        header("content-type", "application/grpc"),
        header("grpc-status", code),
        header("grpc-message", escaped),
    };

    nghttp2_submit_response(session->http2, id, headers, G_N_ELEMENTS(headers), NULL);
}

static ssize_t read_reply(nghttp2_session *http2, int32_t id, uint8_t *buffer, size_t room,
                          uint32_t *flags, nghttp2_data_source *source, void *session)
{
    Stream *stream = source->ptr;
    const size_t length = MIN(room, stream->reply->len - stream->sent);

    memcpy(buffer, stream->reply->data + stream->sent, length);
    stream->sent += length;
    if (stream->sent == stream->reply->len) {
        const nghttp2_nv success = header("grpc-status", "0");

        *flags |= NGHTTP2_DATA_FLAG_EOF | NGHTTP2_DATA_FLAG_NO_END_STREAM;
        nghttp2_submit_trailer(http2, id, &success, 1);
    }
    return (ssize_t)length;
}

void grpc_session_reply(GrpcSession *session, int32_t stream, GBytes *message, const GError *error)
{
    Stream *waiting = find_stream(session, stream);

    if (!waiting)
        return;
    if (!message) {
        send_status(session, stream, error->code, error->message);
        return;
    }

    const uint32_t length = GUINT32_TO_BE(g_bytes_get_size(message));
    waiting->reply = g_byte_array_new();
    g_byte_array_append(waiting->reply, (const guint8 *)"", 1);
    g_byte_array_append(waiting->reply, (const guint8 *)&length, sizeof length);
    g_byte_array_append(waiting->reply, g_bytes_get_data(message, NULL), g_bytes_get_size(message));

    const nghttp2_nv headers[] = { header(":status", "200"),
                                   header("content-type", "application/grpc") };
    const nghttp2_data_provider body = { .source.ptr = waiting, .read_callback = read_reply };
    nghttp2_submit_response(session->http2, stream, headers, G_N_ELEMENTS(headers), &body);
}

static int on_begin_headers(nghttp2_session *http2, const nghttp2_frame *frame, void *data)
{
    GrpcSession *session = data;

    if (frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST) {
        Stream *stream = g_new0(Stream, 1);

        stream->request = g_byte_array_new();
        g_hash_table_insert(session->streams, GINT_TO_POINTER(frame->hd.stream_id), stream);
    }
    return 0;
}

static int on_header(nghttp2_session *http2, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_length, const uint8_t *value, size_t value_length, uint8_t flags,
                     void *session)
{
    Stream *stream = find_stream(session, frame->hd.stream_id);

    if (stream && !stream->method && g_str_equal((const char *)name, ":path"))
        stream->method = g_strndup((const char *)value, value_length);
    return 0;
}

static size_t declared_length(const GByteArray *request)
{
    uint32_t length = 0;

    if (request->len >= PREFIX_LENGTH)
        memcpy(&length, request->data + 1, sizeof length);
    return GUINT32_FROM_BE(length);
}

static int on_data(nghttp2_session *http2, uint8_t flags, int32_t id, const uint8_t *bytes,
                   size_t length, void *session)
{
    Stream *stream = find_stream(session, id);

    if (!stream || !stream->request)
        return 0;

    g_byte_array_append(stream->request, bytes, length);
    if (declared_length(stream->request) > MAX_MESSAGE_MIB << 20) {
        g_autofree char *why = g_strdup_printf("a request has at most %d MiB", MAX_MESSAGE_MIB);

        send_status(session, id, GRPC_RESOURCE_EXHAUSTED, why);
        g_clear_pointer(&stream->request, g_byte_array_unref);
    } else if (stream->request->len > PREFIX_LENGTH + declared_length(stream->request)) {
        send_status(session, id, GRPC_INVALID_ARGUMENT, "more follows the request's message");
        g_clear_pointer(&stream->request, g_byte_array_unref);
    }
    return 0;
}

static void end_request(GrpcSession *session, int32_t id, Stream *stream)
{
    g_autoptr(GByteArray) request = g_steal_pointer(&stream->request);

    if (!stream->method || request->len != PREFIX_LENGTH + declared_length(request)) {
        send_status(session, id, GRPC_INVALID_ARGUMENT, "the request is cut short");
    } else if (request->data[0] != 0) {
        send_status(session, id, GRPC_UNIMPLEMENTED, "compressed requests are not supported");
    } else {
        g_autoptr(GBytes) message =
            g_bytes_new(request->data + PREFIX_LENGTH, request->len - PREFIX_LENGTH);

        session->on_request(id, stream->method, message, session->data);
    }
}

static int on_frame(nghttp2_session *http2, const nghttp2_frame *frame, void *session)
{
    const bool can_end = frame->hd.type == NGHTTP2_DATA || frame->hd.type == NGHTTP2_HEADERS;
    Stream *stream = find_stream(session, frame->hd.stream_id);

    if (can_end && frame->hd.flags & NGHTTP2_FLAG_END_STREAM && stream && stream->request)
        end_request(session, frame->hd.stream_id, stream);
    return 0;
}

static int on_stream_close(nghttp2_session *http2, int32_t id, uint32_t code, void *data)
{
    GrpcSession *session = data;

    g_hash_table_remove(session->streams, GINT_TO_POINTER(id));
    return 0;
}

GrpcSession *grpc_session_new(GrpcRequestFunc on_request, void *data)
{
    const nghttp2_settings_entry window = { NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, WINDOW_SIZE };
    GrpcSession *session = g_new0(GrpcSession, 1);
    nghttp2_session_callbacks *callbacks = NULL;

    session->streams = g_hash_table_new_full(NULL, NULL, NULL, stream_free);
    session->on_request = on_request;
    session->data = data;

    if (nghttp2_session_callbacks_new(&callbacks) != 0)
        g_error("out of memory");
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_begin_headers);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_close);
    if (nghttp2_session_server_new(&session->http2, callbacks, session) != 0)
        g_error("out of memory");
    nghttp2_session_callbacks_del(callbacks);

    nghttp2_submit_settings(session->http2, NGHTTP2_FLAG_NONE, &window, 1);
    nghttp2_session_set_local_window_size(session->http2, NGHTTP2_FLAG_NONE, 0, WINDOW_SIZE);
    return session;
}

void grpc_session_free(GrpcSession *session)
{
    if (!session)
        return;
    nghttp2_session_del(session->http2);
    g_hash_table_unref(session->streams);
    g_free(session);
}

bool grpc_session_receive(GrpcSession *session, const uint8_t *bytes, size_t length)
{
    return nghttp2_session_mem_recv(session->http2, bytes, length) >= 0;
}

bool grpc_session_take_output(GrpcSession *session, GByteArray *output)
{
    const uint8_t *bytes = NULL;
    ssize_t length = 0;

    while ((length = nghttp2_session_mem_send(session->http2, &bytes)) > 0)
        g_byte_array_append(output, bytes, length);
    return length == 0 && (nghttp2_session_want_read(session->http2) ||
                           nghttp2_session_want_write(session->http2));
}
