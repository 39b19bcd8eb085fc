/* The methods for the provider's block, its resources and its data sources. */
#include "terraform/protocol/methods.h"

#include "terraform/plugin/codec.h"
#include "terraform/plugin/lifecycle.h"
#include "terraform/plugin/outcome.h"
#include "terraform/protocol/grpc.h"

static bool select_from(MethodContext *context, const TfResource *const *resources,
                        const char *name, GError **error)
{
    for (; resources && *resources; resources++) {
        if (g_str_equal((*resources)->name, name)) {
            context->call->resource = *resources;
            context->attributes = (*resources)->attributes;
            return true;
        }
    }
    g_set_error(error, GRPC_ERROR, GRPC_INVALID_ARGUMENT, "this provider has no \"%.100s\"", name);
    return false;
}

static bool select_resource(MethodContext *context, const char *name, GError **error)
{
    return select_from(context, context->provider->resources, name, error);
}

static bool select_data_source(MethodContext *context, const char *name, GError **error)
{
    return select_from(context, context->provider->data_sources, name, error);
}

/* Reads a configuration or state, which is an object or null. */
static bool read_value(MethodContext *context, const Pb__Value *message, const TfValue **value,
                       GError **error)
{
    static const TfAttribute none[] = { { 0 } };
    const TfType *type = TF_BLOCK(context->attributes ? context->attributes : none);

    if (!message_to_value(context->arena, message, type, value, error))
        return false;
    if (tf_is_unknown(*value, NULL)) {
        g_set_error(error, GRPC_ERROR, GRPC_INVALID_ARGUMENT, "a whole resource is unknown");
        return false;
    }
    return true;
}

static bool read_config(MethodContext *context, const Pb__Value *message, GError **error)
{
    if (!read_value(context, message, &context->call->config, error))
        return false;
    if (!context->call->config)
        context->call->config =
            arena_take(context->arena, tf_value_new_object(), (GDestroyNotify)tf_value_free);
    return true;
}

static Pb__Diagnostic **diagnostics(MethodContext *context, size_t *count)
{
    return message_from_diagnostics(context->arena, context->call, context->attributes, count);
}

static GBytes *reply_with_diagnostics(MethodContext *context)
{
    Pb__DiagnosticsReply reply = PB__DIAGNOSTICS_REPLY__INIT;

    reply.diagnostics = diagnostics(context, &reply.n_diagnostics);
    return message_pack(&reply);
}

/* Terraform stores a provider's private data beside each resource. We store none, but pass on what
 * is there, so that it survives if the user goes back to the provider that wrote it. */
static GBytes *reply_with_state(MethodContext *context, const ProtobufCBinaryData *private_data)
{
    Pb__StateReply reply = PB__STATE_REPLY__INIT;

    reply.state = message_from_value(context->arena, context->call->state);
    reply.diagnostics = diagnostics(context, &reply.n_diagnostics);
    if (private_data)
        reply.private_data = *private_data;
    return message_pack(&reply);
}

GBytes *method_get_schema(MethodContext *context, GError **error)
{
    return message_pack(message_from_provider(context->arena, context->provider));
}

GBytes *method_validate_provider(MethodContext *context, GError **error)
{
    const Pb__ValidateProviderRequest *request = context->request;
    Pb__StateReply reply = PB__STATE_REPLY__INIT;

    if (!read_config(context, request->config, error))
        return NULL;
    tf_run_validate_provider(context->call, context->provider);
    reply.diagnostics = diagnostics(context, &reply.n_diagnostics);
    return message_pack(&reply);
}

GBytes *method_configure(MethodContext *context, GError **error)
{
    const Pb__ConfigRequest *request = context->request;

    if (!read_config(context, request->config, error))
        return NULL;
    tf_run_configure(context->call, context->provider);
    return reply_with_diagnostics(context);
}

GBytes *method_validate_resource(MethodContext *context, GError **error)
{
    const Pb__ConfigRequest *request = context->request;

    if (!select_resource(context, request->type_name, error) ||
        !read_config(context, request->config, error))
        return NULL;
    tf_run_validate(context->call);
    return reply_with_diagnostics(context);
}

GBytes *method_validate_data_source(MethodContext *context, GError **error)
{
    const Pb__ConfigRequest *request = context->request;

    if (!select_data_source(context, request->type_name, error) ||
        !read_config(context, request->config, error))
        return NULL;
    tf_run_validate(context->call);
    return reply_with_diagnostics(context);
}

GBytes *method_read_data_source(MethodContext *context, GError **error)
{
    const Pb__ConfigRequest *request = context->request;

    if (!select_data_source(context, request->type_name, error) ||
        !read_config(context, request->config, error))
        return NULL;
    tf_run_read_data(context->call);
    return reply_with_state(context, NULL);
}

GBytes *method_upgrade(MethodContext *context, GError **error)
{
    const Pb__UpgradeRequest *request = context->request;
    TfCall *call = context->call;

    if (!select_resource(context, request->type_name, error))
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
    return reply_with_state(context, NULL);
}

GBytes *method_read_resource(MethodContext *context, GError **error)
{
    const Pb__ReadRequest *request = context->request;

    if (!select_resource(context, request->type_name, error) ||
        !read_value(context, request->state, &context->call->prior, error))
        return NULL;
    tf_run_read(context->call);
    return reply_with_state(context, &request->private_data);
}

static bool read_change(MethodContext *context, GError **error)
{
    const Pb__ChangeRequest *request = context->request;

    return select_resource(context, request->type_name, error) &&
           read_value(context, request->prior, &context->call->prior, error) &&
           read_value(context, request->config, &context->call->config, error);
}

/* Terraform hands a plan's private data to the apply, and in a replacement to the delete of the old
 * object. That is how the text from tf_refuse_apply() gets there: it follows this prefix. */
#define REFUSAL_PREFIX "guestip-refusal:"

static ProtobufCBinaryData encode_refusal(Arena *arena, const char *text)
{
    char *data = arena_take(arena, g_strconcat(REFUSAL_PREFIX, text, NULL), g_free);

    return (ProtobufCBinaryData){ strlen(data), (uint8_t *)data };
}

/* Gives the text of the refusal, or NULL if the private data holds none. */
static char *decode_refusal(ProtobufCBinaryData private_data)
{
    const size_t prefix = strlen(REFUSAL_PREFIX);

    if (private_data.len < prefix || memcmp(private_data.data, REFUSAL_PREFIX, prefix) != 0)
        return NULL;
    return g_strndup((const char *)private_data.data + prefix, private_data.len - prefix);
}

GBytes *method_plan(MethodContext *context, GError **error)
{
    const Pb__ChangeRequest *request = context->request;
    const GPtrArray *paths = context->call->outcome->replace_paths;
    Pb__PlanReply reply = PB__PLAN_REPLY__INIT;

    if (!read_change(context, error))
        return NULL;
    tf_run_plan(context->call);

    reply.planned = message_from_value(context->arena, context->call->state);
    reply.requires_replace = arena_pointers(context->arena, paths->len);
    for (unsigned i = 0; i < paths->len; i++) {
        Pb__Path *path = message_from_path(context->arena, context->attributes, paths->pdata[i]);

        if (path)
            reply.requires_replace[reply.n_requires_replace++] = path;
    }
    reply.private_data = context->call->outcome->refusal
                             ? encode_refusal(context->arena, context->call->outcome->refusal)
                             : request->private_data;
    reply.diagnostics = diagnostics(context, &reply.n_diagnostics);
    reply.legacy_type_system = context->call->resource->like_sdkv2;
    return message_pack(&reply);
}

GBytes *method_apply(MethodContext *context, GError **error)
{
    const Pb__ChangeRequest *request = context->request;
    Pb__ApplyReply reply = PB__APPLY_REPLY__INIT;
    const TfValue *planned = NULL;

    if (!read_change(context, error) || !read_value(context, request->planned, &planned, error))
        return NULL;

    /* A refusal is not sent back, since Terraform would store it and show it to later calls. */
    g_autofree char *refusal = decode_refusal(request->private_data);
    if (refusal) {
        tf_call_set_state(context->call, tf_value_copy(context->call->prior));
        tf_error(context->call, NULL, "The change is refused", "%s", refusal);
    } else {
        tf_call_set_state(context->call, tf_value_copy(planned));
        tf_run_apply(context->call);
        reply.private_data = request->private_data;
    }

    reply.state = message_from_value(context->arena, context->call->state);
    reply.diagnostics = diagnostics(context, &reply.n_diagnostics);
    reply.legacy_type_system = context->call->resource->like_sdkv2;
    return message_pack(&reply);
}

GBytes *method_import(MethodContext *context, GError **error)
{
    const Pb__ImportRequest *request = context->request;
    Pb__ImportReply reply = PB__IMPORT_REPLY__INIT;
    Pb__Imported imported = PB__IMPORTED__INIT;
    Pb__Imported *resources[] = { &imported };

    if (!select_resource(context, request->type_name, error))
        return NULL;
    context->call->import_id = request->id;
    tf_run_import(context->call);

    imported.type_name = request->type_name;
    imported.state = message_from_value(context->arena, context->call->state);
    reply.resources = resources;
    reply.n_resources = tf_failed(context->call) ? 0 : 1;
    reply.diagnostics = diagnostics(context, &reply.n_diagnostics);
    return message_pack(&reply);
}
