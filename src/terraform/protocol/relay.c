/* Joins two calls. Each one's listener has the other call as its data, and whichever ends first
 * closes the other. */
#include "terraform/protocol/relay.h"

static void pass_message(GBytes *message, void *other)
{
    grpc_call_send(other, message);
}

static void pass_end_of_requests(void *other)
{
    grpc_call_end_requests(other);
}

static void pass_end(const GError *error, void *other)
{
    grpc_call_close(other, error);
}

void relay_start(GrpcCall *call, Upstream *upstream, const char *method, GBytes *first)
{
    static const GrpcListener listener = { pass_message, pass_end_of_requests, pass_end };
    g_autoptr(GError) error = NULL;
    GrpcCall *onward = upstream_start_call(upstream, method, &error);

    if (!onward) {
        grpc_call_close(call, error);
        return;
    }
    grpc_call_listen(call, &listener, onward);
    grpc_call_listen(onward, &listener, call);
    if (first)
        grpc_call_send(onward, first);
}
