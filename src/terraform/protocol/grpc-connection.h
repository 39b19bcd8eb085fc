/* Connects a gRPC session to a socket, with or without TLS. A GMainContext moves the bytes. */
#pragma once

#include "terraform/protocol/grpc.h"
#include "terraform/protocol/tls.h"

typedef struct GrpcConnection GrpcConnection;

/* Is called when the other side has hung up, failed to authenticate or broken the protocol, and
 * also by grpc_connection_close(). Afterwards the session's calls end and the connection is freed.
 */
typedef void (*GrpcConnectionClosedFunc)(GrpcConnection *connection, void *data);

/* Takes ownership of the session and of the socket, which must be non-blocking. With a TLS context
 * we are the TLS server, and with NULL there is no TLS. */
GrpcConnection *grpc_connection_open(GMainContext *context, int socket, SSL_CTX *tls,
                                     GrpcSession *session, GrpcConnectionClosedFunc closed,
                                     void *data);
/* Do not call this from a listener of one of the session's own calls. */
void grpc_connection_close(GrpcConnection *connection);

GrpcSession *grpc_connection_get_session(const GrpcConnection *connection);
/* Tells whether the other side has shown the certificate that the TLS context trusts. */
bool grpc_connection_is_authenticated(const GrpcConnection *connection);
