/* The front's methods that validate, load or refresh a VM. None changes anything at the hypervisor.
 */
#include "terraform/plugin/codec.h"
#include "terraform/plugin/validate.h"
#include "terraform/providers/front/front-methods.h"
#include "terraform/providers/front/new-vm-record.h"
#include "terraform/providers/front/refreshing.h"
#include "terraform/providers/front/upstream-wait.h"

static void validate_additions(FrontRequest *request, const TfValue *config)
{
    TfCall *call = request->call;
    /* Only our own attributes are checked, since libvirt's provider has a `wait_for_ip` of its own.
     */
    TfValue *own = front_request_keep(request, additions_extract(request->additions, config));

    call->config = own;
    tf_validate_config(call, request->additions);
    for (size_t i = 0; !tf_failed(call) && i < tf_count(own, request->resource->nics); i++)
        validate_rules(call, tf_item(own, request->resource->nics, i));
}

GBytes *front_validate(FrontRequest *request, GError **error)
{
    Pb__ConfigRequest *message =
        front_request_unpack(request, &pb__config_request__descriptor, error);
    TfValue *config = NULL;

    if (!message || !front_request_decode(request, message->config, &config, error))
        return NULL;
    if (!additions_are_in(request->additions, config))
        return front_request_pass_on(request, error);
    message->config = front_request_encode(request, front_request_strip(request, config));

    Pb__DiagnosticsReply *reply =
        front_request_call(request, NULL, message, &pb__diagnostics_reply__descriptor, error);
    if (!reply)
        return NULL;
    validate_additions(request, config);
    front_request_add_diagnostics(request, &reply->diagnostics, &reply->n_diagnostics);
    return message_pack(reply);
}

/* Puts the additions into a value from the upstream provider. They are copied from `source`, and
 * are null if that is NULL. */
static bool complete_value(FrontRequest *request, Pb__Value **message, const TfValue *source,
                           GError **error)
{
    TfValue *value = NULL;

    if (!front_request_decode(request, *message, &value, error))
        return false;
    additions_insert(request->additions, value, source, source);
    if (value)
        *message = front_request_encode(request, value);
    return true;
}

/* A stored state goes to the upstream provider byte for byte, with the additions in it. That is
 * safe because HashiCorp's libraries drop the members that their schema lacks. */
static GBytes *load_stored(FrontRequest *request, const void *message,
                           const Pb__StoredState *stored, GError **error)
{
    Pb__StateReply *reply =
        front_request_call(request, NULL, message, &pb__state_reply__descriptor, error);
    g_autoptr(TfValue) source = NULL;

    if (stored)
        tf_value_from_json((const char *)stored->json.data, stored->json.len, &source, NULL);
    if (!reply || !complete_value(request, &reply->state, source, error))
        return NULL;
    return message_pack(reply);
}

GBytes *front_upgrade(FrontRequest *request, GError **error)
{
    const Pb__UpgradeRequest *message =
        front_request_unpack(request, &pb__upgrade_request__descriptor, error);

    return message ? load_stored(request, message, message->state, error) : NULL;
}

GBytes *front_move(FrontRequest *request, GError **error)
{
    const Pb__MoveRequest *message =
        front_request_unpack(request, &pb__move_request__descriptor, error);

    return message ? load_stored(request, message, message->state, error) : NULL;
}

GBytes *front_read(FrontRequest *request, GError **error)
{
    Pb__ReadRequest *message = front_request_unpack(request, &pb__read_request__descriptor, error);
    TfValue *prior = NULL;
    TfValue *state = NULL;

    if (!message || !front_request_decode(request, message->state, &prior, error))
        return NULL;

    g_autoptr(AddressRefresh) refresh = refreshing_start(request, prior);
    Pb__StateReply *reply =
        upstream_wait_read_vm(request, message, front_request_strip(request, prior), &state, error);
    if (!reply)
        return NULL;
    if (!state)
        return message_pack(reply);

    additions_insert(request->additions, state, prior, prior);
    if (!message_diagnostics_have_error(reply->diagnostics, reply->n_diagnostics)) {
        new_vm_record_forget(request, state);
        refreshing_finish(refresh, state);
    }
    reply->state = front_request_encode(request, state);
    front_request_add_diagnostics(request, &reply->diagnostics, &reply->n_diagnostics);
    return message_pack(reply);
}

GBytes *front_import(FrontRequest *request, GError **error)
{
    const void *message = front_request_unpack(request, &pb__import_request__descriptor, error);
    Pb__ImportReply *reply =
        message ? front_request_call(request, NULL, message, &pb__import_reply__descriptor, error)
                : NULL;

    if (!reply)
        return NULL;

    reply->resources = arena_join(request->arena, reply->resources, &reply->n_resources, NULL, 0);
    for (size_t i = 0; i < reply->n_resources; i++) {
        if (!g_str_equal(reply->resources[i]->type_name, request->resource->added.name))
            continue;
        reply->resources[i] = arena_copy_message(request->arena, reply->resources[i]);
        if (!complete_value(request, &reply->resources[i]->state, NULL, error))
            return NULL;
    }
    return message_pack(reply);
}

GBytes *front_generate_config(FrontRequest *request, GError **error)
{
    Pb__ConfigRequest *message =
        front_request_unpack(request, &pb__config_request__descriptor, error);
    TfValue *state = NULL;

    if (!message || !front_request_decode(request, message->config, &state, error))
        return NULL;
    message->config = front_request_encode(request, front_request_strip(request, state));

    Pb__StateReply *reply =
        front_request_call(request, NULL, message, &pb__state_reply__descriptor, error);
    if (!reply || !complete_value(request, &reply->state, NULL, error))
        return NULL;
    return message_pack(reply);
}
