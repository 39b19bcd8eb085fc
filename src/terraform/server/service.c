/* Routing requests to methods, and keeping what lasts between them: the configured provider, and
 * whether it has been stopped. */
#include "terraform/server/service.h"

#include "terraform/plugin/outcome.h"
#include "terraform/server/grpc.h"
#include "terraform/server/methods.h"

#define METHOD_PREFIX "/tfplugin6.Provider/"

struct Service {
    const TfProvider *provider;
    GCancellable *stopped;
    GCancellable *cli_gone;
    GMutex lock; /* for the next two */
    bool configured;
    void *provider_data;
};

typedef struct {
    const char *name;
    GBytes *(*run)(Exchange *exchange, GError **error);
    const ProtobufCMessageDescriptor *request; /* NULL if nothing in it matters */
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

static GBytes *configure_once(Service *service, Exchange *exchange, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->lock);

    if (service->configured || service->provider_data) {
        g_set_error(error, GRPC_ERROR, GRPC_FAILED_PRECONDITION, "it is configured already");
        return NULL;
    }

    GBytes *reply = method_configure(exchange, error);
    service->provider_data = exchange->call->provider;
    service->configured = reply && !tf_failed(exchange->call);
    return reply;
}

GBytes *service_call(Service *service, const char *method, GBytes *request, GError **error)
{
    if (g_str_equal(method, METHOD_PREFIX "StopProvider")) {
        service_stop(service);
        return g_bytes_new(NULL, 0);
    }

    g_autoptr(Arena) arena = arena_new();
    g_autoptr(TfCall) call = tf_call_new(NULL, NULL, NULL, NULL);
    Exchange exchange = { service->provider, arena, NULL, call, service->provider->attributes };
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
    if (found->run == method_configure)
        return configure_once(service, &exchange, error);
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
