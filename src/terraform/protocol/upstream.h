/* Starts another Terraform provider in the way that Terraform would, and calls it. That program is
 * the upstream provider, such as bpg/proxmox, and guestip stands between it and Terraform. */
#pragma once

#include "terraform/protocol/grpc.h"

/* The largest message that HashiCorp's libraries let a provider send or receive. */
enum {
    UPSTREAM_MAX_MESSAGE_MIB = 256
};

typedef struct Upstream Upstream;

/* Starts the program, and returns at once. The program dies with the thread that calls this. */
Upstream *upstream_spawn(const char *path, GError **error);
/* Waits for the program's handshake, and connects. The context then serves the connection. */
bool upstream_connect(Upstream *upstream, GMainContext *context, GError **error);
/* Asks the program to exit, and kills it if it does not. No call may be running. */
void upstream_free(Upstream *upstream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Upstream, upstream_free)

/* Gives the version of the plugin protocol, which is 5 or 6 once the provider is connected. */
int upstream_get_protocol(const Upstream *upstream);

/* Starts a call. Only the context's thread may use this function and the next. */
GrpcCall *upstream_start_call(Upstream *upstream, const char *method, GError **error);
/* Sends an empty request, and ignores the reply. */
void upstream_notify(Upstream *upstream, const char *method);

/* Sends one request and blocks until its reply, or fails with a GRPC_ERROR. Any thread but the
 * context's may use this. */
GBytes *upstream_call(Upstream *upstream, const char *method, GBytes *request, GError **error);
