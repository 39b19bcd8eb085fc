/* Routes each request to its method. It also keeps what lasts between requests: the configured
 * provider, and whether Terraform has asked it to stop. */
#include "terraform/protocol/service.h"

#include "terraform/plugin/outcome.h"
#include "terraform/protocol/methods.h"
#include "terraform/protocol/server.h"

#define METHOD_PREFIX "/tfplugin6.Provider/"

typedef struct {
    const TfProvider *provider;
    GCancellable *stopped;
    GCancellable *terraform_exited;
    GMutex lock; /* guards `configured` and provider_data */
    bool configured;
    void *provider_data;
} Service;

typedef struct {
    const char *name;
    GBytes *(*run)(MethodContext *context, GError **error);
    const ProtobufCMessageDescriptor *request; /* NULL if the method reads no request */
    bool needs_provider;
} Method;

static const Method methods[] = {
    { "GetProviderSchema", method_get_schema, NULL, false },
    { "GetFunctions", method_get_functions, NULL, false },
    { "CallFunction", method_call_function, &pb__function_request__descriptor, false },
    { "ValidateProviderConfig", method_validate_provider,
      &pb__validate_provider_request__descriptor, false },
    { "ValidateResourceConfig", method_validate_resource, &pb__config_request__descriptor, false },
    { "ValidateDataResourceConfig", method_validate_data_source, &pb__config_request__descriptor,
      false },
    { "ConfigureProvider", method_configure, &pb__config_request__descriptor, false },
    { "UpgradeResourceState", method_upgrade, &pb__upgrade_request__descriptor, false },
    { "ReadResource", method_read_resource, &pb__read_request__descriptor, true },
    { "PlanResourceChange", method_plan, &pb__change_request__descriptor, true },
    { "ApplyResourceChange", method_apply, &pb__change_request__descriptor, true },
    { "ImportResourceState", method_import, &pb__import_request__descriptor, true },
    { "ReadDataSource", method_read_data_source, &pb__config_request__descriptor, true },
};

static const Method *find_method(const char *path, GError **error)
{
    for (size_t i = 0; g_str_has_prefix(path, METHOD_PREFIX) && i < G_N_ELEMENTS(methods); i++) {
        if (g_str_equal(path + strlen(METHOD_PREFIX), methods[i].name))
            return &methods[i];
    }
    g_set_error(error, GRPC_ERROR, GRPC_UNIMPLEMENTED, "there is no method %.100s", path);
    return NULL;
}

static bool set_provider_data(Service *service, TfCall *call, GError **error)
{
    g_mutex_lock(&service->lock);
    const bool configured = service->configured;
    call->provider = service->provider_data;
    g_mutex_unlock(&service->lock);

    if (!configured)
        g_set_error(error, GRPC_ERROR, GRPC_FAILED_PRECONDITION, "the provider is not configured");
    return configured;
}

static GBytes *configure_once(Service *service, MethodContext *context, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->lock);

    if (service->configured || service->provider_data) {
        g_set_error(error, GRPC_ERROR, GRPC_FAILED_PRECONDITION, "it is configured already");
        return NULL;
    }

    GBytes *reply = method_configure(context, error);
    service->provider_data = context->call->provider;
    service->configured = reply && !tf_failed(context->call);
    return reply;
}

static void stop(void *data)
{
    Service *service = data;

    g_cancellable_cancel(service->stopped);
}

static void abandon(void *data)
{
    Service *service = data;

    g_cancellable_cancel(service->terraform_exited);
    stop(service);
}

static GBytes *answer(void *data, const char *method, GBytes *request, GError **error)
{
    Service *service = data;

    if (g_str_equal(method, METHOD_PREFIX "StopProvider")) {
        stop(service);
        return g_bytes_new(NULL, 0);
    }

    g_autoptr(Arena) arena = arena_new();
    g_autoptr(TfCall) call = tf_call_new(NULL, NULL, NULL, NULL);
    MethodContext context = { service->provider, arena, NULL, call, service->provider->attributes };
    const Method *found = find_method(method, error);

    if (!found)
        return NULL;
    if (found->request) {
        context.request = message_unpack(arena, found->request, request, error);
        if (!context.request)
            return NULL;
    }
    if (found->needs_provider && !set_provider_data(service, call, error))
        return NULL;

    call->cancellable = service->stopped;
    call->outcome->terraform_exited = service->terraform_exited;
    if (found->run == method_configure)
        return configure_once(service, &context, error);
    return found->run(&context, error);
}

bool service_run(const TfProvider *provider, GError **error)
{
    g_autoptr(GCancellable) stopped = g_cancellable_new();
    g_autoptr(GCancellable) terraform_exited = g_cancellable_new();
    Service service = { provider, stopped, .terraform_exited = terraform_exited };
    const ServerCallbacks callbacks = { answer, stop, abandon, .data = &service };

    g_mutex_init(&service.lock);
    const bool served = server_run(&callbacks, error);
    if (service.provider_data && provider->free)
        provider->free(service.provider_data);
    g_mutex_clear(&service.lock);
    return served;
}
