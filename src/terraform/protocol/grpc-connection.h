/* One socket with a gRPC session on it, served by a main context. */
#pragma once

#include "terraform/protocol/grpc.h"
#include "terraform/protocol/tls.h"

typedef struct GrpcConnection GrpcConnection;

/* The other side has hung up, failed to authenticate, or broken the protocol; or
 * grpc_connection_close() was called. The session's calls end after this, and then the connection
 * is freed. */
typedef void (*GrpcConnectionClosedFunc)(GrpcConnection *connection, void *data);

/* Takes over the socket, which must not block, and the session. With a TLS context, we are the
 * TLS server; with NULL, there is no TLS. */
GrpcConnection *grpc_connection_open(GMainContext *context, int socket, SSL_CTX *tls,
                                     GrpcSession *session, GrpcConnectionClosedFunc closed,
                                     void *data);
/* Not to be called from one of the session's own events. */
void grpc_connection_close(GrpcConnection *connection);

GrpcSession *grpc_connection_get_session(const GrpcConnection *connection);
/* Whether the other side has shown the certificate that the TLS context trusts. */
bool grpc_connection_is_authenticated(const GrpcConnection *connection);
