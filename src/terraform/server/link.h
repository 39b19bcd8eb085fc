/* One accepted socket: TLS, and gRPC over it, on the thread's default main context. */
#pragma once

#include "terraform/server/grpc.h"
#include "terraform/server/tls.h"

typedef struct Link Link;

typedef struct {
    void (*request)(Link *link, int32_t stream, const char *method, GBytes *message, void *data);
    /* The peer has hung up, failed to authenticate, or broken the protocol. */
    void (*closed)(Link *link, void *data);
    void *data;
} LinkEvents;

/* Takes over the socket, which must not block. The link lives until it has closed and no one
 * holds a reference. */
Link *link_open(int socket, SSL_CTX *context, const LinkEvents *events);
Link *link_ref(Link *link);
void link_unref(Link *link);
void link_close(Link *link);

/* Whether the peer has shown Terraform's certificate. */
bool link_is_authenticated(const Link *link);
/* As grpc_session_reply(). Does nothing once the link has closed. */
void link_reply(Link *link, int32_t stream, GBytes *message, const GError *error);
