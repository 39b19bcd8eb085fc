/* Starts the front, and chooses which of Terraform's calls it answers itself. */
#include "terraform/providers/front/front.h"

#include "terraform/protocol/server.h"
#include "terraform/providers/front/front-methods.h"

/* What a method's request is about, which says where to find the name of a resource type in it. */
typedef enum {
    ABOUT_PROVIDER,
    ABOUT_RESOURCE,
    ABOUT_MOVE_TARGET, /* the resource that a `moved` block leads to */
} Subject;

typedef struct {
    const char *name;
    const char *name_in_5; /* NULL if protocol 5 has the same name */
    GBytes *(*run)(FrontRequest *request, GError **error);
    Subject subject;
    /* Whether the method needs the upstream provider's schema. Fetching that is slow, and Terraform
     * starts the provider once only to validate, so the methods that validate do without it. */
    bool needs_schema;
} Method;

static GBytes *stop_provider(FrontRequest *request, GError **error);

/* Every other call is relayed unread, and so is every call about a resource that is not a VM. */
static const Method methods[] = {
    { "GetProviderSchema", "GetSchema", front_get_schema, ABOUT_PROVIDER, false },
    { "ValidateProviderConfig", "PrepareProviderConfig", front_validate_provider, ABOUT_PROVIDER,
      false },
    { "ConfigureProvider", "Configure", front_configure, ABOUT_PROVIDER, true },
    { "StopProvider", "Stop", stop_provider, ABOUT_PROVIDER, false },
    { "ValidateResourceConfig", "ValidateResourceTypeConfig", front_validate, ABOUT_RESOURCE,
      false },
    { "UpgradeResourceState", NULL, front_upgrade, ABOUT_RESOURCE, true },
    { "MoveResourceState", NULL, front_move, ABOUT_MOVE_TARGET, true },
    { "ReadResource", NULL, front_read, ABOUT_RESOURCE, true },
    { "ImportResourceState", NULL, front_import, ABOUT_RESOURCE, true },
    { "GenerateResourceConfig", NULL, front_generate_config, ABOUT_RESOURCE, true },
    { "PlanResourceChange", NULL, front_plan, ABOUT_RESOURCE, true },
    { "ApplyResourceChange", NULL, front_apply, ABOUT_RESOURCE, true },
};

static const Method *find_method(const Front *front, const char *path)
{
    const bool is_5 = upstream_get_protocol(front->upstream) == 5;
    const char *prefix = is_5 ? "/tfplugin5.Provider/" : "/tfplugin6.Provider/";

    for (size_t i = 0; g_str_has_prefix(path, prefix) && i < G_N_ELEMENTS(methods); i++) {
        const char *name = is_5 && methods[i].name_in_5 ? methods[i].name_in_5 : methods[i].name;

        if (g_str_equal(path + strlen(prefix), name))
            return &methods[i];
    }
    return NULL;
}

static const FrontedResource *find_resource(const Front *front, const Method *method, GBytes *bytes)
{
    g_autoptr(Arena) arena = arena_new();

    if (method->subject == ABOUT_RESOURCE) {
        const Pb__TypedRequest *typed =
            message_unpack(arena, &pb__typed_request__descriptor, bytes, NULL);

        return typed ? fronted_provider_find_resource(front->provider, typed->type_name) : NULL;
    }
    if (method->subject == ABOUT_MOVE_TARGET) {
        const Pb__MoveRequest *move =
            message_unpack(arena, &pb__move_request__descriptor, bytes, NULL);

        return move ? fronted_provider_find_resource(front->provider, move->target_type_name)
                    : NULL;
    }
    return NULL;
}

static bool intercepts(void *front, const char *path, GBytes *bytes)
{
    const Method *method = find_method(front, path);

    return method &&
           (!bytes || method->subject == ABOUT_PROVIDER || find_resource(front, method, bytes));
}

static GBytes *stop_provider(FrontRequest *request, GError **error)
{
    g_cancellable_cancel(request->front->stopped);
    return front_request_pass_on(request, error);
}

static GBytes *run_method(const Method *method, FrontRequest *request, GError **error)
{
    if (!method->needs_schema)
        return method->run(request, error);
    if (!front_request_load_schema_trees(request, error))
        return NULL;
    if (request->resource && !schema_fits(request->schema_trees, request->resource))
        return front_request_pass_on(request, error);
    return method->run(request, error);
}

static GBytes *answer(void *data, const char *path, GBytes *bytes, GError **error)
{
    Front *front = data;
    const Method *method = find_method(front, path);
    const FrontedResource *resource = find_resource(front, method, bytes);
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(TfCall) call = tf_call_new(resource ? &resource->added : NULL, NULL, NULL, NULL);
    FrontRequest request = { front, path, bytes, arena, call, .resource = resource };

    request.additions = resource ? resource->added.attributes : NULL;
    call->cancellable = front->stopped;
    g_atomic_int_inc(&front->n_requests);
    GBytes *reply = run_method(method, &request, error);
    g_atomic_int_add(&front->n_requests, -1);
    return reply;
}

static void stop(void *data)
{
    Front *front = data;
    const bool is_5 = upstream_get_protocol(front->upstream) == 5;

    g_cancellable_cancel(front->stopped);
    upstream_notify(front->upstream,
                    is_5 ? "/tfplugin5.Provider/Stop" : "/tfplugin6.Provider/StopProvider");
}

static void abandon(void *data)
{
    Front *front = data;

    g_cancellable_cancel(front->terraform_exited);
    g_cancellable_cancel(front->stopped);
    if (g_atomic_int_get(&front->n_requests) > 0)
        stop(front);
}

bool front_run(const char *name, const char *upstream_path, GError **error)
{
    const FrontedProvider *found = fronted_provider_find(name, error);
    g_autoptr(Upstream) upstream = found ? upstream_spawn(upstream_path, error) : NULL;

    if (!upstream)
        return false;

    g_autoptr(GCancellable) stopped = g_cancellable_new();
    g_autoptr(GCancellable) terraform_exited = g_cancellable_new();
    Front front = { found, upstream, stopped, .terraform_exited = terraform_exited };
    const ServerCallbacks callbacks = { answer, stop, abandon, &front, upstream, intercepts };

    g_mutex_init(&front.lock);
    const bool served = server_run(&callbacks, error);
    g_clear_pointer(&front.hypervisor, hypervisor_access_free);
    tf_value_free(front.schema_trees);
    g_mutex_clear(&front.lock);
    return served;
}
