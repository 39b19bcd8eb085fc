/* The methods for the provider's block, its resources and its data sources. */
#include "terraform/protocol/methods.h"

#include "terraform/plugin/codec.h"
#include "terraform/plugin/lifecycle.h"
#include "terraform/plugin/outcome.h"
#include "terraform/protocol/grpc.h"

static bool select_from(Exchange *exchange, const TfResource *const *resources, const char *name,
                        GError **error)
{
    for (; resources && *resources; resources++) {
        if (g_str_equal((*resources)->name, name)) {
            exchange->call->resource = *resources;
            exchange->attributes = (*resources)->attributes;
            return true;
        }
    }
    g_set_error(error, GRPC_ERROR, GRPC_INVALID_ARGUMENT, "this provider has no \"%.100s\"", name);
    return false;
}

static bool select_resource(Exchange *exchange, const char *name, GError **error)
{
    return select_from(exchange, exchange->provider->resources, name, error);
}

static bool select_data_source(Exchange *exchange, const char *name, GError **error)
{
    return select_from(exchange, exchange->provider->data_sources, name, error);
}

/* Reads a configuration or state, which is an object or null. */
static bool read_value(Exchange *exchange, const Pb__Value *message, const TfValue **value,
                       GError **error)
{
    static const TfAttribute none[] = { { 0 } };
    const TfType *type = TF_BLOCK(exchange->attributes ? exchange->attributes : none);

    if (!message_to_value(exchange->arena, message, type, value, error))
        return false;
    if (tf_is_unknown(*value, NULL)) {
        g_set_error(error, GRPC_ERROR, GRPC_INVALID_ARGUMENT, "a whole resource is unknown");
        return false;
    }
    return true;
}

static bool read_config(Exchange *exchange, const Pb__Value *message, GError **error)
{
    if (!read_value(exchange, message, &exchange->call->config, error))
        return false;
    if (!exchange->call->config)
        exchange->call->config =
            arena_take(exchange->arena, tf_value_new_object(), (GDestroyNotify)tf_value_free);
    return true;
}

static Pb__Diagnostic **diagnostics(Exchange *exchange, size_t *count)
{
    return message_from_diagnostics(exchange->arena, exchange->call, exchange->attributes, count);
}

static GBytes *reply_with_diagnostics(Exchange *exchange)
{
    Pb__DiagnosticsReply reply = PB__DIAGNOSTICS_REPLY__INIT;

    reply.diagnostics = diagnostics(exchange, &reply.n_diagnostics);
    return message_pack(&reply);
}

/* We keep no private data, but a provider that we stand in for may get its own back. */
static GBytes *reply_with_state(Exchange *exchange, const ProtobufCBinaryData *private_data)
{
    Pb__StateReply reply = PB__STATE_REPLY__INIT;

    reply.state = message_from_value(exchange->arena, exchange->call->state);
    reply.diagnostics = diagnostics(exchange, &reply.n_diagnostics);
    if (private_data)
        reply.private_data = *private_data;
    return message_pack(&reply);
}

GBytes *method_get_schema(Exchange *exchange, GError **error)
{
    return message_pack(message_from_provider(exchange->arena, exchange->provider));
}

GBytes *method_validate_provider(Exchange *exchange, GError **error)
{
    const Pb__ValidateProviderRequest *request = exchange->request;
    Pb__StateReply reply = PB__STATE_REPLY__INIT;

    if (!read_config(exchange, request->config, error))
        return NULL;
    tf_run_validate_provider(exchange->call, exchange->provider);
    reply.diagnostics = diagnostics(exchange, &reply.n_diagnostics);
    return message_pack(&reply);
}

GBytes *method_configure(Exchange *exchange, GError **error)
{
    const Pb__ConfigRequest *request = exchange->request;

    if (!read_config(exchange, request->config, error))
        return NULL;
    tf_run_configure(exchange->call, exchange->provider);
    return reply_with_diagnostics(exchange);
}

GBytes *method_validate_resource(Exchange *exchange, GError **error)
{
    const Pb__ConfigRequest *request = exchange->request;

    if (!select_resource(exchange, request->type_name, error) ||
        !read_config(exchange, request->config, error))
        return NULL;
    tf_run_validate(exchange->call);
    return reply_with_diagnostics(exchange);
}

GBytes *method_validate_data_source(Exchange *exchange, GError **error)
{
    const Pb__ConfigRequest *request = exchange->request;

    if (!select_data_source(exchange, request->type_name, error) ||
        !read_config(exchange, request->config, error))
        return NULL;
    tf_run_validate(exchange->call);
    return reply_with_diagnostics(exchange);
}

GBytes *method_read_data_source(Exchange *exchange, GError **error)
{
    const Pb__ConfigRequest *request = exchange->request;

    if (!select_data_source(exchange, request->type_name, error) ||
        !read_config(exchange, request->config, error))
        return NULL;
    tf_run_read_data(exchange->call);
    return reply_with_state(exchange, NULL);
}

GBytes *method_upgrade(Exchange *exchange, GError **error)
{
    const Pb__UpgradeRequest *request = exchange->request;
    TfCall *call = exchange->call;

    if (!select_resource(exchange, request->type_name, error))
        return NULL;
    if (!request->state ||
        !tf_value_from_json((const char *)request->state->json.data, request->state->json.len,
                            &call->state, NULL) ||
        tf_value_kind(call->state) != TF_OBJECT) {
        tf_call_set_state(call, NULL);
        tf_error(call, NULL, "Cannot load the state",
                 "It is not a JSON object. A state from Terraform 0.11 or earlier must first be "
                 "refreshed by the provider that wrote it.");
    }
    tf_run_upgrade(call, request->version);
    return reply_with_state(exchange, NULL);
}

GBytes *method_read_resource(Exchange *exchange, GError **error)
{
    const Pb__ReadRequest *request = exchange->request;

    if (!select_resource(exchange, request->type_name, error) ||
        !read_value(exchange, request->state, &exchange->call->prior, error))
        return NULL;
    tf_run_read(exchange->call);
    return reply_with_state(exchange, &request->private_data);
}

static bool read_change(Exchange *exchange, GError **error)
{
    const Pb__ChangeRequest *request = exchange->request;

    return select_resource(exchange, request->type_name, error) &&
           read_value(exchange, request->prior, &exchange->call->prior, error) &&
           read_value(exchange, request->config, &exchange->call->config, error);
}

GBytes *method_plan(Exchange *exchange, GError **error)
{
    const Pb__ChangeRequest *request = exchange->request;
    const GPtrArray *paths = exchange->call->outcome->replace_paths;
    Pb__PlanReply reply = PB__PLAN_REPLY__INIT;

    if (!read_change(exchange, error))
        return NULL;
    tf_run_plan(exchange->call);

    reply.planned = message_from_value(exchange->arena, exchange->call->state);
    reply.requires_replace = arena_pointers(exchange->arena, paths->len);
    for (unsigned i = 0; i < paths->len; i++) {
        Pb__Path *path = message_from_path(exchange->arena, exchange->attributes, paths->pdata[i]);

        if (path)
            reply.requires_replace[reply.n_requires_replace++] = path;
    }
    reply.private_data = request->private_data;
    reply.diagnostics = diagnostics(exchange, &reply.n_diagnostics);
    reply.legacy_type_system = exchange->call->resource->like_sdkv2;
    return message_pack(&reply);
}

GBytes *method_apply(Exchange *exchange, GError **error)
{
    const Pb__ChangeRequest *request = exchange->request;
    Pb__ApplyReply reply = PB__APPLY_REPLY__INIT;
    const TfValue *planned = NULL;

    if (!read_change(exchange, error) || !read_value(exchange, request->planned, &planned, error))
        return NULL;
    tf_call_set_state(exchange->call, tf_value_copy(planned));
    tf_run_apply(exchange->call);

    reply.state = message_from_value(exchange->arena, exchange->call->state);
    reply.private_data = request->private_data;
    reply.diagnostics = diagnostics(exchange, &reply.n_diagnostics);
    reply.legacy_type_system = exchange->call->resource->like_sdkv2;
    return message_pack(&reply);
}

GBytes *method_import(Exchange *exchange, GError **error)
{
    const Pb__ImportRequest *request = exchange->request;
    Pb__ImportReply reply = PB__IMPORT_REPLY__INIT;
    Pb__Imported imported = PB__IMPORTED__INIT;
    Pb__Imported *resources[] = { &imported };

    if (!select_resource(exchange, request->type_name, error))
        return NULL;
    exchange->call->import_id = request->id;
    tf_run_import(exchange->call);

    imported.type_name = request->type_name;
    imported.state = message_from_value(exchange->arena, exchange->call->state);
    reply.resources = resources;
    reply.n_resources = tf_failed(exchange->call) ? 0 : 1;
    reply.diagnostics = diagnostics(exchange, &reply.n_diagnostics);
    return message_pack(&reply);
}
