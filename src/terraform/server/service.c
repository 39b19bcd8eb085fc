/* Each method unpacks its request into a call, runs a step of lifecycle.h, and packs the reply. */
#include "terraform/server/service.h"

#include "terraform/plugin/codec.h"
#include "terraform/plugin/lifecycle.h"
#include "terraform/plugin/outcome.h"
#include "terraform/server/grpc.h"
#include "terraform/server/message.h"

struct Service {
    const TfProvider *provider;
    GCancellable *stopped;
    GCancellable *cli_gone;
    GMutex lock; /* for the next two */
    bool configured;
    void *provider_data;
};

/* One request on its way to a reply. */
typedef struct {
    Service *service;
    Arena *arena;
    const void *request;
    TfCall *call;
    const TfAttribute *attributes; /* what the call's values and paths follow */
} Exchange;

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
    return select_from(exchange, exchange->service->provider->resources, name, error);
}

static bool select_data_source(Exchange *exchange, const char *name, GError **error)
{
    return select_from(exchange, exchange->service->provider->data_sources, name, error);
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

static GBytes *get_schema(Exchange *exchange, GError **error)
{
    return message_pack(message_from_provider(exchange->arena, exchange->service->provider));
}

static GBytes *get_functions(Exchange *exchange, GError **error)
{
    Pb__FunctionsReply reply = PB__FUNCTIONS_REPLY__INIT;

    reply.functions = message_from_functions(
        exchange->arena, exchange->service->provider->functions, &reply.n_functions);
    return message_pack(&reply);
}

static GBytes *validate_provider(Exchange *exchange, GError **error)
{
    const Pb__ValidateProviderRequest *request = exchange->request;
    Pb__StateReply reply = PB__STATE_REPLY__INIT;

    if (!read_config(exchange, request->config, error))
        return NULL;
    tf_run_validate_provider(exchange->call, exchange->service->provider);
    reply.diagnostics = diagnostics(exchange, &reply.n_diagnostics);
    return message_pack(&reply);
}

static GBytes *configure(Exchange *exchange, GError **error)
{
    const Pb__ConfigRequest *request = exchange->request;
    Service *service = exchange->service;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->lock);

    if (service->configured || service->provider_data) {
        g_set_error(error, GRPC_ERROR, GRPC_FAILED_PRECONDITION, "it is configured already");
        return NULL;
    }
    if (!read_config(exchange, request->config, error))
        return NULL;
    tf_run_configure(exchange->call, service->provider);
    service->provider_data = exchange->call->provider;
    service->configured = !tf_failed(exchange->call);
    return reply_with_diagnostics(exchange);
}

static GBytes *validate_resource(Exchange *exchange, GError **error)
{
    const Pb__ConfigRequest *request = exchange->request;

    if (!select_resource(exchange, request->type_name, error) ||
        !read_config(exchange, request->config, error))
        return NULL;
    tf_run_validate(exchange->call);
    return reply_with_diagnostics(exchange);
}

static GBytes *validate_data_source(Exchange *exchange, GError **error)
{
    const Pb__ConfigRequest *request = exchange->request;

    if (!select_data_source(exchange, request->type_name, error) ||
        !read_config(exchange, request->config, error))
        return NULL;
    tf_run_validate(exchange->call);
    return reply_with_diagnostics(exchange);
}

static GBytes *read_data_source(Exchange *exchange, GError **error)
{
    const Pb__ConfigRequest *request = exchange->request;

    if (!select_data_source(exchange, request->type_name, error) ||
        !read_config(exchange, request->config, error))
        return NULL;
    tf_run_read_data(exchange->call);
    return reply_with_state(exchange, NULL);
}

static GBytes *upgrade(Exchange *exchange, GError **error)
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

static GBytes *read_resource(Exchange *exchange, GError **error)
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

static GBytes *plan(Exchange *exchange, GError **error)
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
    reply.legacy_type_system = exchange->call->resource->legacy;
    return message_pack(&reply);
}

static GBytes *apply(Exchange *exchange, GError **error)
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
    reply.legacy_type_system = exchange->call->resource->legacy;
    return message_pack(&reply);
}

static GBytes *import(Exchange *exchange, GError **error)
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

static const TfFunction *find_function(const TfProvider *provider, const char *name, GError **error)
{
    for (const TfFunction *const *each = provider->functions; each && *each; each++) {
        if (g_str_equal((*each)->name, name))
            return *each;
    }
    g_set_error(error, GRPC_ERROR, GRPC_INVALID_ARGUMENT, "there is no function \"%.100s\"", name);
    return NULL;
}

static bool read_arguments(Exchange *exchange, const TfAttribute *parameters, GError **error)
{
    const Pb__FunctionRequest *request = exchange->request;
    TfValue *arguments =
        arena_take(exchange->arena, tf_value_new_object(), (GDestroyNotify)tf_value_free);

    for (size_t i = 0; i < request->n_arguments && parameters[i].name; i++) {
        const TfValue *value = NULL;

        if (!message_to_value(exchange->arena, request->arguments[i], parameters[i].type, &value,
                              error))
            return false;
        tf_set_member(arguments, parameters[i].name, tf_value_copy(value));
    }
    exchange->call->config = arguments;
    return true;
}

static Pb__FunctionError *function_error(Exchange *exchange, const TfAttribute *parameters)
{
    const GPtrArray *reported = exchange->call->outcome->diagnostics;
    const TfDiagnostic *last = reported->pdata[reported->len - 1];
    const TfAttribute *blamed = last->path ? tf_attribute_find(parameters, last->path) : NULL;
    Pb__FunctionError *message = arena_message(exchange->arena, &pb__function_error__descriptor);

    message->text = last->detail;
    if (blamed) {
        message->blame_case = PB__FUNCTION_ERROR__BLAME_ARGUMENT;
        message->argument = blamed - parameters;
    }
    return message;
}

static GBytes *call_function(Exchange *exchange, GError **error)
{
    const Pb__FunctionRequest *request = exchange->request;
    const TfFunction *function = find_function(exchange->service->provider, request->name, error);
    Pb__FunctionReply reply = PB__FUNCTION_REPLY__INIT;

    if (!function || !read_arguments(exchange, function->parameters, error))
        return NULL;

    /* Terraform holds back a call only for arguments that are wholly unknown. */
    if (tf_is_known(exchange->call->config, NULL))
        tf_run_function(exchange->call, function);
    else
        tf_call_set_state(exchange->call, tf_value_new_unknown());

    if (tf_failed(exchange->call))
        reply.error = function_error(exchange, function->parameters);
    else
        reply.result = message_from_value(exchange->arena, exchange->call->state);
    return message_pack(&reply);
}

static GBytes *stop(Exchange *exchange, GError **error)
{
    service_stop(exchange->service);
    return g_bytes_new(NULL, 0);
}

typedef struct {
    const char *name;
    GBytes *(*run)(Exchange *exchange, GError **error);
    const ProtobufCMessageDescriptor *request; /* NULL if nothing in it matters */
    bool needs_provider;
} Method;

static const Method methods[] = {
    { "GetProviderSchema", get_schema, NULL, false },
    { "GetFunctions", get_functions, NULL, false },
    { "CallFunction", call_function, &pb__function_request__descriptor, false },
    { "ValidateProviderConfig", validate_provider, &pb__validate_provider_request__descriptor,
      false },
    { "ValidateResourceConfig", validate_resource, &pb__config_request__descriptor, false },
    { "ValidateDataResourceConfig", validate_data_source, &pb__config_request__descriptor, false },
    { "ConfigureProvider", configure, &pb__config_request__descriptor, false },
    { "UpgradeResourceState", upgrade, &pb__upgrade_request__descriptor, false },
    { "ReadResource", read_resource, &pb__read_request__descriptor, true },
    { "PlanResourceChange", plan, &pb__change_request__descriptor, true },
    { "ApplyResourceChange", apply, &pb__change_request__descriptor, true },
    { "ImportResourceState", import, &pb__import_request__descriptor, true },
    { "ReadDataSource", read_data_source, &pb__config_request__descriptor, true },
    { "StopProvider", stop, NULL, false },
};

static const Method *find_method(const char *path, GError **error)
{
    static const char prefix[] = "/tfplugin6.Provider/";

    for (size_t i = 0; g_str_has_prefix(path, prefix) && i < G_N_ELEMENTS(methods); i++) {
        if (g_str_equal(path + strlen(prefix), methods[i].name))
            return &methods[i];
    }
    g_set_error(error, GRPC_ERROR, GRPC_UNIMPLEMENTED, "there is no method %.100s", path);
    return NULL;
}

static bool lend_provider(Service *service, TfCall *call, GError **error)
{
    g_mutex_lock(&service->lock);
    const bool configured = service->configured;
    call->provider = service->provider_data;
    g_mutex_unlock(&service->lock);

    if (!configured)
        g_set_error(error, GRPC_ERROR, GRPC_FAILED_PRECONDITION, "the provider is not configured");
    return configured;
}

GBytes *service_call(Service *service, const char *method, GBytes *request, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(TfCall) call = tf_call_new(NULL, NULL, NULL, NULL);
    Exchange exchange = { service, arena, NULL, call, service->provider->attributes };
    const Method *found = find_method(method, error);

    if (!found)
        return NULL;
    if (found->request) {
        exchange.request = message_unpack(arena, found->request, request, error);
        if (!exchange.request)
            return NULL;
    }
    if (found->needs_provider && !lend_provider(service, call, error))
        return NULL;

    call->cancellable = service->stopped;
    call->outcome->cli_gone = service->cli_gone;
    return found->run(&exchange, error);
}

Service *service_new(const TfProvider *provider)
{
    Service *service = g_new0(Service, 1);

    service->provider = provider;
    service->stopped = g_cancellable_new();
    service->cli_gone = g_cancellable_new();
    g_mutex_init(&service->lock);
    return service;
}

void service_free(Service *service)
{
    if (service->provider_data && service->provider->free)
        service->provider->free(service->provider_data);
    g_object_unref(service->stopped);
    g_object_unref(service->cli_gone);
    g_mutex_clear(&service->lock);
    g_free(service);
}

void service_stop(Service *service)
{
    g_cancellable_cancel(service->stopped);
}

void service_abandon(Service *service)
{
    g_cancellable_cancel(service->cli_gone);
    service_stop(service);
}
