/* Switches the upstream provider's own wait off, and hides the traces of doing so. */
#include "terraform/providers/front/upstream-wait.h"

bool upstream_wait_switch_off(const FrontRequest *request, bool is_create, TfValue *prior,
                              TfValue *wanted)
{
    const FrontedResource *resource = request->resource;

    if (!wanted || !resource->switch_off ||
        (request->hypervisor && request->hypervisor->why_no_access))
        return false;
    return resource->switch_off(tf_member(request->schema_trees, resource->added.name), is_create,
                                prior, wanted);
}

bool upstream_wait_drop_warning(FrontRequest *request, Pb__Diagnostic ***diagnostics, size_t *count)
{
    Pb__Diagnostic **all = *diagnostics;
    const size_t n_all = *count;

    *diagnostics = arena_pointers(request->arena, n_all);
    *count = 0;
    for (size_t i = 0; i < n_all; i++) {
        if (all[i]->severity != PB__DIAGNOSTIC__SEVERITY__WARNING ||
            g_strcmp0(all[i]->summary, request->resource->wait_warning) != 0)
            (*diagnostics)[(*count)++] = all[i];
    }
    return *count < n_all;
}

Pb__StateReply *upstream_wait_read_vm(FrontRequest *request, Pb__ReadRequest *message,
                                      const TfValue *stored, TfValue **state, GError **error)
{
    TfValue *sent = front_request_keep(request, tf_value_copy(stored));
    const bool switched = upstream_wait_switch_off(request, false, NULL, sent);

    message->state = front_request_encode(request, sent);
    Pb__StateReply *reply =
        front_request_call(request, "ReadResource", message, &pb__state_reply__descriptor, error);
    if (!reply || !front_request_decode(request, reply->state, state, error))
        return NULL;

    if (switched && *state)
        request->resource->switch_back(stored, *state);
    if (switched)
        upstream_wait_drop_warning(request, &reply->diagnostics, &reply->n_diagnostics);
    return reply;
}
