/* What becomes of each call from Terraform: a worker thread answers it, or it is relayed to the
 * upstream provider. */
#pragma once

#include "terraform/protocol/upstream.h"

/* A provider as the server sees it. Only `answer` runs on a worker, and may block. */
typedef struct {
    /* Turns a request into its reply, or fails with a GRPC_ERROR. */
    GBytes *(*answer)(void *data, const char *method, GBytes *request, GError **error);
    /* Cancels every call, now and later. */
    void (*stop)(void *data);
    /* The same, when Terraform has gone and will record no more results. */
    void (*abandon)(void *data);
    void *data;

    /* Optional: gets each call that `intercepts` turns down. That is asked when a call starts,
     * with a NULL request, and if it says yes, again with the request. */
    Upstream *upstream;
    bool (*intercepts)(void *data, const char *method, GBytes *request);
} ServerCallbacks;

typedef struct Dispatcher Dispatcher;

Dispatcher *dispatcher_new(GMainContext *context, const ServerCallbacks *callbacks);
/* It may not be busy. */
void dispatcher_free(Dispatcher *dispatcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dispatcher, dispatcher_free)

/* A GrpcAcceptFunc. */
void dispatcher_accept(GrpcCall *call, const char *method, void *dispatcher);
/* Whether a worker is answering a call. */
bool dispatcher_is_busy(const Dispatcher *dispatcher);
