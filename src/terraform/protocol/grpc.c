/* Implements gRPC on nghttp2. A call is one HTTP/2 stream, each message in it has a prefix with its
 * length, and the status follows in the trailers. */
#include "terraform/protocol/grpc.h"

#include <nghttp2/nghttp2.h>

enum {
    PREFIX_LENGTH = 5, /* a flag for compression, then the message's length */
    WINDOW_SIZE = 4 << 20,
    NO_STATUS = -1,
};

G_DEFINE_QUARK(guestip_grpc_error, grpc_error)

struct GrpcCall {
    GrpcSession *session;
    int32_t id;
    char *method;
    const GrpcListener *listener; /* NULL once the call has ended or been closed */
    void *data;

    GByteArray *input; /* as much of the next message as has arrived */
    GByteArray *output;
    size_t sent;     /* how much of the output nghttp2 has taken */
    bool sends_body; /* whether nghttp2 has been told to read from the output */
    bool output_ended;

    /* The status that a client has received, or that a server is to send. */
    int status;
    char *status_text;
};

struct GrpcSession {
    nghttp2_session *http2;
    GHashTable *calls; /* by id */
    unsigned max_message_mib;
    GrpcAcceptFunc accept; /* NULL for a client */
    void *data;
};

static GrpcCall *call_new(GrpcSession *session)
{
    GrpcCall *call = g_new0(GrpcCall, 1);

    call->session = session;
    call->input = g_byte_array_new();
    call->output = g_byte_array_new();
    call->status = NO_STATUS;
    return call;
}

static void call_free(void *data)
{
    GrpcCall *call = data;

    g_byte_array_unref(call->input);
    g_byte_array_unref(call->output);
    g_free(call->method);
    g_free(call->status_text);
    g_free(call);
}

static GrpcCall *find_call(GrpcSession *session, int32_t id)
{
    return g_hash_table_lookup(session->calls, GINT_TO_POINTER(id));
}

static nghttp2_nv header(const char *name, const char *value)
{
    return (nghttp2_nv){ (uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value), 0 };
}

/* Sends the status as trailers. A reply with no message has one set of headers, with the status. */
static void submit_status(GrpcCall *call)
{
    g_autofree char *code = g_strdup_printf("%d", call->status);
    g_autofree char *escaped = g_uri_escape_string(call->status_text ?: "", " :,\"", false);
    const nghttp2_nv headers[] = {
        header(":status", "200"),
        header("content-type", "application/grpc"),
        header("grpc-status", code),
        header("grpc-message", escaped),
    };
    const size_t count = call->status_text ? 4 : 3;

    if (call->sends_body)
        nghttp2_submit_trailer(call->session->http2, call->id, headers + 2, count - 2);
    else
        nghttp2_submit_response(call->session->http2, call->id, headers, count, NULL);
}

static ssize_t read_output(nghttp2_session *http2, int32_t id, uint8_t *buffer, size_t room,
                           uint32_t *flags, nghttp2_data_source *source, void *session)
{
    GrpcCall *call = source->ptr;
    const size_t length = MIN(room, call->output->len - call->sent);

    if (length == 0 && !call->output_ended)
        return NGHTTP2_ERR_DEFERRED;
    if (length > 0)
        memcpy(buffer, call->output->data + call->sent, length);
    call->sent += length;
    if (call->sent < call->output->len)
        return (ssize_t)length;

    call->sent = 0;
    g_byte_array_set_size(call->output, 0);
    if (call->output_ended)
        *flags |= NGHTTP2_DATA_FLAG_EOF;
    if (call->output_ended && call->session->accept) {
        *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
        submit_status(call);
    }
    return (ssize_t)length;
}

GrpcCall *grpc_call_start(GrpcSession *session, const char *method, GError **error)
{
    GrpcCall *call = call_new(session);
    const nghttp2_data_provider body = { .source.ptr = call, .read_callback = read_output };
    const nghttp2_nv headers[] = {
        header(":method", "POST"),         header(":scheme", "http"),
        header(":authority", "localhost"), header(":path", method),
        header("te", "trailers"),          header("content-type", "application/grpc"),
    };

    call->sends_body = true;
    call->id =
        nghttp2_submit_request(session->http2, NULL, headers, G_N_ELEMENTS(headers), &body, NULL);
    if (call->id < 0) {
        g_set_error_literal(error, GRPC_ERROR, GRPC_UNAVAILABLE, nghttp2_strerror(call->id));
        call_free(call);
        return NULL;
    }
    g_hash_table_insert(session->calls, GINT_TO_POINTER(call->id), call);
    return call;
}

void grpc_call_listen(GrpcCall *call, const GrpcListener *listener, void *data)
{
    call->listener = listener;
    call->data = data;
}

void grpc_call_send(GrpcCall *call, GBytes *message)
{
    const uint32_t length = GUINT32_TO_BE(g_bytes_get_size(message));

    g_byte_array_append(call->output, (const guint8 *)"", 1);
    g_byte_array_append(call->output, (const guint8 *)&length, sizeof length);
    g_byte_array_append(call->output, g_bytes_get_data(message, NULL), g_bytes_get_size(message));
    if (call->sends_body) {
        nghttp2_session_resume_data(call->session->http2, call->id);
        return;
    }

    const nghttp2_data_provider body = { .source.ptr = call, .read_callback = read_output };
    const nghttp2_nv headers[] = { header(":status", "200"),
                                   header("content-type", "application/grpc") };

    call->sends_body = true;
    nghttp2_submit_response(call->session->http2, call->id, headers, G_N_ELEMENTS(headers), &body);
}

static void end_output(GrpcCall *call)
{
    call->output_ended = true;
    nghttp2_session_resume_data(call->session->http2, call->id);
}

void grpc_call_end_requests(GrpcCall *call)
{
    end_output(call);
}

void grpc_call_close(GrpcCall *call, const GError *error)
{
    call->listener = NULL;
    if (!call->session->accept) {
        nghttp2_submit_rst_stream(call->session->http2, NGHTTP2_FLAG_NONE, call->id,
                                  NGHTTP2_CANCEL);
        return;
    }

    call->status = error ? error->code : 0;
    call->status_text = error ? g_strdup(error->message) : NULL;
    if (call->sends_body)
        end_output(call);
    else
        submit_status(call);
}

/* Gives the listener its last event. A status of 0 is success. */
static void notify_end(GrpcCall *call, int status, const char *text)
{
    const GrpcListener *listener = g_steal_pointer(&call->listener);
    g_autoptr(GError) error = status ? g_error_new_literal(GRPC_ERROR, status, text) : NULL;

    if (listener)
        listener->ended(error, call->data);
}

/* Ends a call on which the other side has sent something that we cannot take. */
static void refuse(GrpcCall *call, GrpcStatus status, const char *text)
{
    const GrpcListener *listener = call->listener;
    g_autoptr(GError) error = g_error_new_literal(GRPC_ERROR, (int)status, text);

    grpc_call_close(call, error);
    listener->ended(error, call->data);
}

static int on_begin_headers(nghttp2_session *http2, const nghttp2_frame *frame, void *data)
{
    GrpcSession *session = data;

    if (frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST) {
        GrpcCall *call = call_new(session);

        call->id = frame->hd.stream_id;
        g_hash_table_insert(session->calls, GINT_TO_POINTER(call->id), call);
    }
    return 0;
}

static void read_status_header(GrpcCall *call, const char *name, const char *value)
{
    guint64 status = 0;

    if (g_str_equal(name, "grpc-status")) {
        const bool is_number = g_ascii_string_to_unsigned(value, 10, 0, G_MAXINT, &status, NULL);

        call->status = is_number ? (int)status : GRPC_UNKNOWN;
    } else if (g_str_equal(name, "grpc-message")) {
        g_autofree char *unescaped = g_uri_unescape_string(value, NULL);

        g_free(call->status_text);
        call->status_text = g_utf8_make_valid(unescaped ?: value, -1);
    }
}

/* nghttp2 ends each name and value with a NUL. */
static int on_header(nghttp2_session *http2, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_length, const uint8_t *value, size_t value_length, uint8_t flags,
                     void *data)
{
    GrpcSession *session = data;
    GrpcCall *call = find_call(session, frame->hd.stream_id);

    if (call && !session->accept)
        read_status_header(call, (const char *)name, (const char *)value);
    else if (call && !call->method && g_str_equal((const char *)name, ":path"))
        call->method = g_strdup((const char *)value);
    return 0;
}

/* Passes on the message that starts at `offset` in the input, and gives the bytes that it took
 * up. That is 0 if it has not arrived whole, or was refused. */
static size_t deliver_message(GrpcCall *call, size_t offset)
{
    const size_t available = call->input->len - offset;
    uint32_t length = 0;

    if (available < PREFIX_LENGTH)
        return 0;

    const uint8_t *start = call->input->data + offset;
    memcpy(&length, start + 1, sizeof length);
    length = GUINT32_FROM_BE(length);
    if (length > call->session->max_message_mib << 20) {
        g_autofree char *why =
            g_strdup_printf("a message has at most %u MiB", call->session->max_message_mib);

        refuse(call, GRPC_RESOURCE_EXHAUSTED, why);
        return 0;
    }
    if (available - PREFIX_LENGTH < length)
        return 0;
    if (start[0] != 0) {
        refuse(call, GRPC_UNIMPLEMENTED, "compressed messages are not supported");
        return 0;
    }

    g_autoptr(GBytes) message = g_bytes_new(start + PREFIX_LENGTH, length);
    call->listener->message(message, call->data);
    return PREFIX_LENGTH + length;
}

static int on_data(nghttp2_session *http2, uint8_t flags, int32_t id, const uint8_t *bytes,
                   size_t length, void *session)
{
    GrpcCall *call = find_call(session, id);
    size_t used = 0;
    size_t step = 0;

    if (!call || !call->listener)
        return 0;

    g_byte_array_append(call->input, bytes, length);
    while (call->listener && (step = deliver_message(call, used)) > 0)
        used += step;
    if (used > 0)
        g_byte_array_remove_range(call->input, 0, used);
    return 0;
}

static void end_input(GrpcCall *call)
{
    if (call->input->len > 0) {
        refuse(call, GRPC_INVALID_ARGUMENT, "a message is cut short");
    } else if (call->session->accept) {
        call->listener->requests_ended(call->data);
    } else if (call->status == NO_STATUS) {
        refuse(call, GRPC_INTERNAL, "the reply has no status");
    } else {
        /* The stream stays until both sides have ended, and the server may end first. */
        end_output(call);
        notify_end(call, call->status, call->status_text ?: "no reason was given");
    }
}

static int on_frame(nghttp2_session *http2, const nghttp2_frame *frame, void *data)
{
    GrpcSession *session = data;
    GrpcCall *call = find_call(session, frame->hd.stream_id);
    const bool is_headers = frame->hd.type == NGHTTP2_HEADERS;

    if (!call || !(is_headers || frame->hd.type == NGHTTP2_DATA))
        return 0;
    if (is_headers && frame->headers.cat == NGHTTP2_HCAT_REQUEST)
        session->accept(call, call->method ?: "", session->data);
    if (frame->hd.flags & NGHTTP2_FLAG_END_STREAM && call->listener)
        end_input(call);
    return 0;
}

static int on_stream_close(nghttp2_session *http2, int32_t id, uint32_t code, void *data)
{
    GrpcSession *session = data;
    GrpcCall *call = find_call(session, id);

    if (call)
        notify_end(call, session->accept ? GRPC_CANCELLED : GRPC_UNAVAILABLE, "the call was reset");
    g_hash_table_remove(session->calls, GINT_TO_POINTER(id));
    return 0;
}

static GrpcSession *new_session(unsigned max_message_mib, GrpcAcceptFunc accept, void *data)
{
    const nghttp2_settings_entry settings[] = {
        { NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, WINDOW_SIZE },
        { NGHTTP2_SETTINGS_ENABLE_PUSH, 0 },
    };
    GrpcSession *session = g_new0(GrpcSession, 1);
    nghttp2_session_callbacks *callbacks = NULL;

    session->calls = g_hash_table_new_full(NULL, NULL, NULL, call_free);
    session->max_message_mib = max_message_mib;
    session->accept = accept;
    session->data = data;

    if (nghttp2_session_callbacks_new(&callbacks) != 0)
        g_error("out of memory");
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_begin_headers);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_close);
    if (accept ? nghttp2_session_server_new(&session->http2, callbacks, session)
               : nghttp2_session_client_new(&session->http2, callbacks, session))
        g_error("out of memory");
    nghttp2_session_callbacks_del(callbacks);

    nghttp2_submit_settings(session->http2, NGHTTP2_FLAG_NONE, settings, G_N_ELEMENTS(settings));
    nghttp2_session_set_local_window_size(session->http2, NGHTTP2_FLAG_NONE, 0, WINDOW_SIZE);
    return session;
}

GrpcSession *grpc_session_new_server(unsigned max_message_mib, GrpcAcceptFunc accept, void *data)
{
    return new_session(max_message_mib, accept, data);
}

GrpcSession *grpc_session_new_client(unsigned max_message_mib)
{
    return new_session(max_message_mib, NULL, NULL);
}

static void notify_closed(void *id, void *call, void *unused)
{
    notify_end(call, GRPC_UNAVAILABLE, "the connection has closed");
}

void grpc_session_free(GrpcSession *session)
{
    if (!session)
        return;
    g_hash_table_foreach(session->calls, notify_closed, NULL);
    nghttp2_session_del(session->http2);
    g_hash_table_unref(session->calls);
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

bool grpc_session_has_output(GrpcSession *session)
{
    return nghttp2_session_want_write(session->http2);
}
