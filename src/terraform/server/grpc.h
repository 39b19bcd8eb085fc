/* The server's side of one gRPC connection, for calls of one request and one reply. Bytes go in
 * and come out; there is no socket or thread in here. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The code of an error in this domain is sent as the call's status. */
#define GRPC_ERROR grpc_error_quark()
GQuark grpc_error_quark(void);

typedef enum {
    GRPC_INVALID_ARGUMENT = 3,
    GRPC_RESOURCE_EXHAUSTED = 8,
    GRPC_FAILED_PRECONDITION = 9,
    GRPC_UNIMPLEMENTED = 12,
} GrpcStatus;

typedef struct GrpcSession GrpcSession;

/* A whole request has arrived. Answer it with grpc_session_reply(), now, later or never. */
typedef void (*GrpcRequestFunc)(int32_t stream, const char *method, GBytes *message, void *data);

GrpcSession *grpc_session_new(GrpcRequestFunc on_request, void *data);
void grpc_session_free(GrpcSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GrpcSession, grpc_session_free)

/* Both return false when the connection is beyond use. */
bool grpc_session_receive(GrpcSession *session, const uint8_t *bytes, size_t length);
bool grpc_session_take_output(GrpcSession *session, GByteArray *output);

/* Sends a message or, if that is NULL, the error. Does nothing if the client has given up. */
void grpc_session_reply(GrpcSession *session, int32_t stream, GBytes *message, const GError *error);
