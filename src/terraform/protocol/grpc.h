/* The client's or the server's side of one gRPC connection. A session only turns bytes into calls
 * and messages, and back. It has no socket and no thread, which grpc-connection.h adds. Each side
 * of a call may send any number of messages. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The code of an error in this domain is a gRPC status, such as those in GrpcStatus. */
#define GRPC_ERROR grpc_error_quark()
GQuark grpc_error_quark(void);

typedef enum {
    GRPC_CANCELLED = 1,
    GRPC_UNKNOWN = 2,
    GRPC_INVALID_ARGUMENT = 3,
    GRPC_RESOURCE_EXHAUSTED = 8,
    GRPC_FAILED_PRECONDITION = 9,
    GRPC_UNIMPLEMENTED = 12,
    GRPC_INTERNAL = 13,
    GRPC_UNAVAILABLE = 14,
} GrpcStatus;

typedef struct GrpcSession GrpcSession;
typedef struct GrpcCall GrpcCall;

/* The functions that receive a call's events. The GrpcCall stays valid until `ended` is called, or
 * until its user calls grpc_call_close(). */
typedef struct {
    void (*message)(GBytes *message, void *data);
    /* Tells a server that the client has sent its last message. */
    void (*requests_ended)(void *data);
    /* Gives a client the server's status, where NULL is success. Tells a server that the client has
     * cancelled the call, broken the protocol or gone. */
    void (*ended)(const GError *error, void *data);
} GrpcListener;

/* Is called when a client starts a call. It must give the call a listener, or close it. */
typedef void (*GrpcAcceptFunc)(GrpcCall *call, const char *method, void *data);

/* If a message of more than max_message_mib arrives, its call ends with GRPC_RESOURCE_EXHAUSTED. */
GrpcSession *grpc_session_new_server(unsigned max_message_mib, GrpcAcceptFunc accept, void *data);
GrpcSession *grpc_session_new_client(unsigned max_message_mib);
/* Calls that are still open end with GRPC_UNAVAILABLE. */
void grpc_session_free(GrpcSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GrpcSession, grpc_session_free)

/* The first takes the bytes that the other side has sent, and the second appends those that are to
 * be sent to it. Both return false if the connection has to be closed. */
bool grpc_session_receive(GrpcSession *session, const uint8_t *bytes, size_t length);
bool grpc_session_take_output(GrpcSession *session, GByteArray *output);
bool grpc_session_has_output(GrpcSession *session);

/* Starts a client's call. The method is a path such as "/tfplugin6.Provider/ReadResource". */
GrpcCall *grpc_call_start(GrpcSession *session, const char *method, GError **error);
void grpc_call_listen(GrpcCall *call, const GrpcListener *listener, void *data);
void grpc_call_send(GrpcCall *call, GBytes *message);
/* Tells the server that the client has sent its last message. */
void grpc_call_end_requests(GrpcCall *call);
/* Ends a call. A server sends the error as its status, or success for NULL. A client cancels the
 * call. The listener gets no more events. */
void grpc_call_close(GrpcCall *call, const GError *error);
