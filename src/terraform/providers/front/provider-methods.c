/* The front's methods that are about the provider as a whole: its schema and its block. */
#include "terraform/plugin/validate.h"
#include "terraform/providers/front/front-methods.h"
#include "terraform/providers/front/schema-extend.h"

GBytes *front_get_schema(FrontRequest *request, GError **error)
{
    Front *front = request->front;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&front->lock);
    Pb__SchemaReply *schema = front_request_fetch_schema(request, error);

    if (!schema)
        return NULL;

    g_autoptr(TfValue) schema_trees = schema_trees_new(front->provider, schema);
    schema_extend(request->arena, front->provider, schema_trees, schema);
    return message_pack(schema);
}

/* Has the upstream provider validate the block without the additions, and validates those here.
 * Sets *refused if the reply has an error. */
static GBytes *validate_block(FrontRequest *request, Pb__ValidateProviderRequest *message,
                              const TfValue *config, bool *refused, GError **error)
{
    TfValue *prepared = NULL;

    message->config = front_request_encode(request, front_request_strip(request, config));
    Pb__StateReply *reply =
        front_request_call(request, NULL, message, &pb__state_reply__descriptor, error);
    if (!reply || !front_request_decode(request, reply->state, &prepared, error))
        return NULL;
    if (prepared) {
        additions_insert(request->additions, prepared, config, NULL);
        reply->state = front_request_encode(request, prepared);
    }

    request->call->config = config;
    tf_validate_config(request->call, request->additions);
    front_request_add_diagnostics(request, &reply->diagnostics, &reply->n_diagnostics);
    *refused = message_diagnostics_have_error(reply->diagnostics, reply->n_diagnostics);
    return message_pack(reply);
}

GBytes *front_validate_provider(FrontRequest *request, GError **error)
{
    const FrontedProvider *provider = request->front->provider;
    Pb__ValidateProviderRequest *message =
        front_request_unpack(request, &pb__validate_provider_request__descriptor, error);
    TfValue *config = NULL;
    bool refused = false;

    if (!message || !front_request_decode(request, message->config, &config, error))
        return NULL;
    if (!provider->provider_additions || !additions_are_in(provider->provider_additions, config))
        return front_request_pass_on(request, error);

    request->additions = provider->provider_additions;
    g_autoptr(GBytes) reply = validate_block(request, message, config, &refused, error);

    /* A later version of the provider may have arguments of its own with those names. */
    if (refused && front_request_load_schema_trees(request, NULL) &&
        !schema_provider_additions(request->schema_trees, provider))
        return front_request_pass_on(request, error);
    return g_steal_pointer(&reply);
}

/* Warns of each VM resource that the front cannot serve in this version of the provider. Only the
 * first resource has to exist, since an older version may lack the others. */
static void warn_of_mismatches(FrontRequest *request)
{
    const FrontedResource *const *resources = request->front->provider->resources;
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; resources[i]; i++) {
        const char *name = resources[i]->added.name;
        g_autofree char *mismatch = schema_find_mismatch(request->schema_trees, resources[i]);

        if (mismatch && (i == 0 || tf_has_member(request->schema_trees, name)))
            g_string_append_printf(text, "In this version of the provider, %s %s. ", name,
                                   mismatch);
    }
    if (text->len > 0)
        tf_warning(request->call, NULL, "guestip cannot wait with this version of the provider",
                   "%sThe resource works as it does without guestip, with no rules and no results. "
                   "Use another version, or put a guestip_wait beside it.",
                   text->str);
}

/* Sets the version_dependent_argument in `config` to the provider's default for it. A schema does
 * not show defaults, but a provider on HashiCorp's SDK fills them into a block that it validates.
 * If it gives none, the argument stays null. `sent` is the block without the additions. */
static void fill_in_default(FrontRequest *request, Pb__Value *sent, TfValue *config)
{
    const char *argument = request->front->provider->version_dependent_argument;
    Pb__ValidateProviderRequest message = PB__VALIDATE_PROVIDER_REQUEST__INIT;
    TfValue *prepared = NULL;

    if (!argument || !config || tf_get(config, argument) ||
        upstream_get_protocol(request->front->upstream) != 5)
        return;

    message.config = sent;
    const Pb__StateReply *reply = front_request_call(request, "PrepareProviderConfig", &message,
                                                     &pb__state_reply__descriptor, NULL);
    if (reply && front_request_decode(request, reply->state, &prepared, NULL) &&
        tf_get(prepared, argument))
        tf_set(config, argument, tf_value_copy(tf_get(prepared, argument)));
}

static void set_hypervisor(Front *front, const TfValue *config)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&front->lock);

    if (!front->hypervisor)
        front->hypervisor = hypervisor_access_new(front->provider->configure, config);
}

GBytes *front_configure(FrontRequest *request, GError **error)
{
    Pb__ConfigRequest *message =
        front_request_unpack(request, &pb__config_request__descriptor, error);
    TfValue *config = NULL;

    if (!message || !front_request_decode(request, message->config, &config, error))
        return NULL;
    request->additions = schema_provider_additions(request->schema_trees, request->front->provider);
    message->config = front_request_encode(request, front_request_strip(request, config));

    Pb__DiagnosticsReply *reply =
        front_request_call(request, NULL, message, &pb__diagnostics_reply__descriptor, error);
    if (!reply)
        return NULL;

    /* During a plan, the block may depend on something that has yet to be made. */
    if (tf_is_known(config, NULL)) {
        fill_in_default(request, message->config, config);
        set_hypervisor(request->front, config);
    }
    warn_of_mismatches(request);
    front_request_add_diagnostics(request, &reply->diagnostics, &reply->n_diagnostics);
    return message_pack(reply);
}
