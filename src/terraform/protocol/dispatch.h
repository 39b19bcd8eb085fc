/* Decides who answers each gRPC call from Terraform. Either a worker thread of ours does, or the
 * call is relayed to the upstream provider, which is another provider that we stand in front of. */
#pragma once

#include "terraform/protocol/upstream.h"

/* What the server needs from the provider that it serves. `answer` runs on a worker thread and may
 * block. The other functions run on the server's thread and may not. */
typedef struct {
    /* Turns a request into its reply, or fails with a GRPC_ERROR. */
    GBytes *(*answer)(void *data, const char *method, GBytes *request, GError **error);
    /* Cancels the calls that are running, and all later ones. */
    void (*stop)(void *data);
    /* Is called instead of `stop` when Terraform has gone, and so will record no more results. */
    void (*abandon)(void *data);
    void *data;

    /* If this is not NULL, it gets every call for which `intercepts` returns false. */
    Upstream *upstream;
    /* Tells whether `answer` is to get a call. It is first asked with a NULL request, when the call
     * starts. If it returns true, it is asked again once the request has arrived. */
    bool (*intercepts)(void *data, const char *method, GBytes *request);
} ServerCallbacks;

typedef struct Dispatcher Dispatcher;

Dispatcher *dispatcher_new(GMainContext *context, const ServerCallbacks *callbacks);
/* Call this only when dispatcher_is_busy() is false. */
void dispatcher_free(Dispatcher *dispatcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dispatcher, dispatcher_free)

/* Takes charge of a new call. Give this to grpc_session_new_server(). */
void dispatcher_accept(GrpcCall *call, const char *method, void *dispatcher);
/* Tells whether a worker is answering a call. */
bool dispatcher_is_busy(const Dispatcher *dispatcher);
