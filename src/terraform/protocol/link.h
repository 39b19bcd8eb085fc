/* One socket with a gRPC session on it, served by a main context. */
#pragma once

#include "terraform/protocol/grpc.h"
#include "terraform/protocol/tls.h"

typedef struct Link Link;

/* The other side has hung up, failed to authenticate, or broken the protocol; or link_close() was
 * called. The session's calls end after this, and then the link is freed. */
typedef void (*LinkClosedFunc)(Link *link, void *data);

/* Takes over the socket, which must not block, and the session. With a TLS context, we are the
 * TLS server; with NULL, there is no TLS. */
Link *link_open(GMainContext *context, int socket, SSL_CTX *tls, GrpcSession *session,
                LinkClosedFunc closed, void *data);
/* Not to be called from one of the session's own events. */
void link_close(Link *link);

GrpcSession *link_get_session(const Link *link);
/* Whether the other side has shown the certificate that the TLS context trusts. */
bool link_is_authenticated(const Link *link);
