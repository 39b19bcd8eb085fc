/* The upstream provider: another program, which we start as Terraform would, and then call. */
#pragma once

#include "terraform/protocol/grpc.h"

/* What HashiCorp's libraries let a provider send and receive. */
enum {
    UPSTREAM_MAX_MESSAGE_MIB = 256
};

typedef struct Upstream Upstream;

/* Starts the program, and returns at once. The program dies with the thread that calls this. */
Upstream *upstream_spawn(const char *path, GError **error);
/* Waits for its handshake, and connects. From then on, the context serves the connection. */
bool upstream_connect(Upstream *upstream, GMainContext *context, GError **error);
/* Asks the program to exit, and kills it if it does not. No call may be running. */
void upstream_free(Upstream *upstream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Upstream, upstream_free)

/* 5 or 6, once it is connected. */
int upstream_get_protocol(const Upstream *upstream);

/* These two are for the context's thread. The second sends an empty request, and ignores the
 * reply. */
GrpcCall *upstream_start_call(Upstream *upstream, const char *method, GError **error);
void upstream_notify(Upstream *upstream, const char *method);

/* For any other thread: sends one request, and blocks for its reply. Fails with a GRPC_ERROR. */
GBytes *upstream_call(Upstream *upstream, const char *method, GBytes *request, GError **error);
