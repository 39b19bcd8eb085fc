/* The methods that are about the provider as a whole. */
#include "terraform/plugin/validate.h"
#include "terraform/providers/front/intercepted-call.h"

GBytes *front_get_schema(FrontRequest *request, GError **error)
{
    Front *front = request->front;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&front->lock);
    Pb__SchemaReply *schema = request_fetch_schema(request, error);

    if (!schema)
        return NULL;

    g_autoptr(TfValue) outlines = schema_outline(front->kind, schema);
    schema_extend(request->arena, front->kind, outlines, schema);
    return message_pack(schema);
}

/* Sets *refused if the reply has an error. */
static GBytes *validate_block(FrontRequest *request, Pb__ValidateProviderRequest *message,
                              const TfValue *config, bool *refused, GError **error)
{
    TfValue *prepared = NULL;

    message->config = request_encode(request, request_strip(request, config));
    Pb__StateReply *reply =
        request_call(request, NULL, message, &pb__state_reply__descriptor, error);
    if (!reply || !request_decode(request, reply->state, &prepared, error))
        return NULL;
    if (prepared) {
        additions_insert(request->additions, prepared, config, NULL);
        reply->state = request_encode(request, prepared);
    }

    request->call->config = config;
    tf_validate_config(request->call, request->additions);
    request_add_diagnostics(request, &reply->diagnostics, &reply->n_diagnostics);
    *refused = diagnostics_have_error(reply->diagnostics, reply->n_diagnostics);
    return message_pack(reply);
}

GBytes *front_validate_provider(FrontRequest *request, GError **error)
{
    const FrontKind *kind = request->front->kind;
    Pb__ValidateProviderRequest *message =
        request_unpack(request, &pb__validate_provider_request__descriptor, error);
    TfValue *config = NULL;
    bool refused = false;

    if (!message || !request_decode(request, message->config, &config, error))
        return NULL;
    if (!kind->provider_additions || !additions_are_in(kind->provider_additions, config))
        return request_pass_on(request, error);

    request->additions = kind->provider_additions;
    g_autoptr(GBytes) reply = validate_block(request, message, config, &refused, error);

    /* A later version of the provider may have arguments of its own with those names. */
    if (refused && request_load_outlines(request, NULL) &&
        !schema_provider_additions(request->outlines, kind))
        return request_pass_on(request, error);
    return g_steal_pointer(&reply);
}

/* The kind's first resource is its VM. A version that has none of the others has nothing amiss. */
static void warn_of_obstacles(FrontRequest *request)
{
    const FrontedResource *const *resources = request->front->kind->resources;
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; resources[i]; i++) {
        const char *name = resources[i]->added.name;
        g_autofree char *obstacle = schema_find_obstacle(request->outlines, resources[i]);

        if (obstacle && (i == 0 || tf_has_member(request->outlines, name)))
            g_string_append_printf(text, "In this version of the provider, %s %s. ", name,
                                   obstacle);
    }
    if (text->len > 0)
        tf_warning(request->call, NULL, "guestip cannot wait with this version of the provider",
                   "%sThe resource works as it does without guestip, with no rules and no results. "
                   "Use another version, or put a guestip_wait beside it.",
                   text->str);
}

/* A schema has no defaults, but a provider on HashiCorp's SDK fills them into the block that it
 * validates. If it gives none, the argument stays null. `sent` is the block without additions. */
static void fill_in_default(FrontRequest *request, Pb__Value *sent, TfValue *config)
{
    const char *argument = request->front->kind->version_dependent_argument;
    Pb__ValidateProviderRequest message = PB__VALIDATE_PROVIDER_REQUEST__INIT;
    TfValue *prepared = NULL;

    if (!argument || !config || tf_get(config, argument) ||
        upstream_get_protocol(request->front->upstream) != 5)
        return;

    message.config = sent;
    const Pb__StateReply *reply = request_call(request, "PrepareProviderConfig", &message,
                                               &pb__state_reply__descriptor, NULL);
    if (reply && request_decode(request, reply->state, &prepared, NULL) &&
        tf_get(prepared, argument))
        tf_set(config, argument, tf_value_copy(tf_get(prepared, argument)));
}

static void set_site(Front *front, const TfValue *config)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&front->lock);

    if (!front->site)
        front->site = site_new(front->kind->configure, config);
}

GBytes *front_configure(FrontRequest *request, GError **error)
{
    Pb__ConfigRequest *message = request_unpack(request, &pb__config_request__descriptor, error);
    TfValue *config = NULL;

    if (!message || !request_decode(request, message->config, &config, error))
        return NULL;
    request->additions = schema_provider_additions(request->outlines, request->front->kind);
    message->config = request_encode(request, request_strip(request, config));

    Pb__DiagnosticsReply *reply =
        request_call(request, NULL, message, &pb__diagnostics_reply__descriptor, error);
    if (!reply)
        return NULL;

    /* During a plan, the block may depend on something that has yet to be made. */
    if (tf_is_known(config, NULL)) {
        fill_in_default(request, message->config, config);
        set_site(request->front, config);
    }
    warn_of_obstacles(request);
    request_add_diagnostics(request, &reply->diagnostics, &reply->n_diagnostics);
    return message_pack(reply);
}
