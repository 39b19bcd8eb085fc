/* Either side of one gRPC connection. Bytes go in and come out; there is no socket or thread in
 * here. Each side of a call may send any number of messages. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The code of an error in this domain is a call's status. */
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

/* A listener holds its call until `ended`, or until it closes the call itself. */
typedef struct {
    void (*message)(GBytes *message, void *data);
    /* For a server only: the client has sent its last message. */
    void (*requests_ended)(void *data);
    /* For a client, error is the server's status, and NULL is success. For a server, the client
     * has cancelled the call, broken the protocol or gone. */
    void (*ended)(const GError *error, void *data);
} GrpcListener;

/* A client has started a call. This function must give it a listener, or close it. */
typedef void (*GrpcAcceptFunc)(GrpcCall *call, const char *method, void *data);

/* A call on which a larger message arrives ends with GRPC_RESOURCE_EXHAUSTED. */
GrpcSession *grpc_session_new_server(unsigned max_message_mib, GrpcAcceptFunc accept, void *data);
GrpcSession *grpc_session_new_client(unsigned max_message_mib);
/* Calls that are still open end with GRPC_UNAVAILABLE. */
void grpc_session_free(GrpcSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GrpcSession, grpc_session_free)

/* Both return false when the connection is beyond use. */
bool grpc_session_receive(GrpcSession *session, const uint8_t *bytes, size_t length);
bool grpc_session_take_output(GrpcSession *session, GByteArray *output);
bool grpc_session_has_output(GrpcSession *session);

/* For a client. The method is a path such as "/tfplugin6.Provider/ReadResource". */
GrpcCall *grpc_call_start(GrpcSession *session, const char *method, GError **error);
void grpc_call_listen(GrpcCall *call, const GrpcListener *listener, void *data);
void grpc_call_send(GrpcCall *call, GBytes *message);
/* For a client: it has sent its last message. */
void grpc_call_end_requests(GrpcCall *call);
/* A server sends the error as the call's status, and NULL as success. A client cancels the call. */
void grpc_call_close(GrpcCall *call, const GError *error);
