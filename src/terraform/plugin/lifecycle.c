/* Runs each step of a resource's life around the resource's own handler. */
#include "terraform/plugin/lifecycle.h"

#include "terraform/plugin/outcome.h"
#include "terraform/plugin/planning.h"
#include "terraform/plugin/state-shape.h"
#include "terraform/plugin/validate.h"

static bool run(TfCall *call, TfHandler handler, const char *verb)
{
    g_autofree char *summary = g_strdup_printf("Cannot %s %s", verb, call->resource->name);

    return tf_call_run(call, handler, summary);
}

static void conform_state(TfCall *call, TfConformMode mode)
{
    tf_call_set_state(call, tf_conform(TF_BLOCK(call->resource->attributes), call->state, mode));
}

static void finish_state(TfCall *call, const TfValue *before)
{
    conform_state(call, TF_CONFORM_STATE);
    tf_keep_equivalent_values(call->resource->attributes, before, call->state,
                              call->resource->like_sdkv2);
}

static void validate(TfCall *call, const TfAttribute *attributes, TfHandler handler)
{
    tf_validate_config(call, attributes);
    if (!tf_failed(call))
        tf_call_run(call, handler, "Invalid configuration");
}

void tf_run_validate(TfCall *call)
{
    validate(call, call->resource->attributes, call->resource->validate);
}

void tf_run_upgrade(TfCall *call, int64_t version)
{
    if (version > TF_SCHEMA_VERSION)
        tf_error(call, NULL, "The state is too new",
                 "This %s was stored with version %" G_GINT64_FORMAT " of its schema, and this "
                 "guestip reads up to version %d.",
                 call->resource->name, version, TF_SCHEMA_VERSION);
    else if (call->state)
        run(call, call->resource->upgrade, "load the state of");
    conform_state(call, TF_CONFORM_STORED);
}

void tf_run_read(TfCall *call)
{
    tf_call_set_state(call, tf_value_copy(call->prior));
    if (!call->prior)
        return;

    if (!run(call, call->resource->read, "read"))
        tf_call_set_state(call, tf_value_copy(call->prior));
    else if (call->outcome->gone)
        tf_call_set_state(call, NULL);
    finish_state(call, call->prior);
}

void tf_run_plan(TfCall *call)
{
    tf_call_set_state(call, tf_plan_from_table(call));
    if (call->state && !tf_failed(call) && run(call, call->resource->plan, "plan"))
        tf_plan_replacements(call);
    conform_state(call, TF_CONFORM_PLAN);
}

static void roll_back(const TfCall *created)
{
    g_autoptr(TfCall) call =
        tf_call_new(created->resource, NULL, created->state, tf_value_copy(created->state));

    /* The roll-back gets no cancellable, since that of the create has been cancelled. */
    call->provider = created->provider;
    call->outcome->terraform_exited = created->outcome->terraform_exited;
    run(call, call->resource->roll_back, "roll back");
}

void tf_run_apply(TfCall *call)
{
    const TfResource *resource = call->resource;
    g_autoptr(TfValue) planned = tf_value_copy(call->state);
    bool done = false;

    if (!planned) {
        tf_call_set_state(call, tf_value_copy(call->prior));
        done = !call->prior || run(call, resource->delete, "delete");
    } else if (call->prior) {
        done = run(call, resource->update, "update");
    } else {
        done = run(call, resource->create, "create");
    }

    if (call->outcome->gone || (done && !planned))
        tf_call_set_state(call, NULL);
    else if (!done && !call->outcome->keeps_state)
        tf_call_set_state(call, tf_value_copy(call->prior));
    finish_state(call, done ? planned : NULL);

    if (!call->prior && call->state && tf_terraform_has_exited(call))
        roll_back(call);
}

void tf_run_import(TfCall *call)
{
    tf_call_set_state(call, tf_value_new_object());
    if (call->resource->import)
        run(call, call->resource->import, "import");
    else
        tf_error(call, NULL, "Import is not supported", "A %s cannot be imported.",
                 call->resource->name);
    conform_state(call, TF_CONFORM_STORED);
}

/* Runs a handler with the defaults filled in in call->config. */
static void run_with_defaults(TfCall *call, const TfAttribute *attributes, TfHandler handler,
                              const char *summary)
{
    g_autoptr(TfValue) filled = tf_config_with_defaults(call, attributes);
    const TfValue *as_written = call->config;

    tf_call_set_state(call, tf_value_copy(filled));
    call->config = filled;
    if (!tf_failed(call))
        tf_call_run(call, handler, summary);
    call->config = as_written;
}

void tf_run_read_data(TfCall *call)
{
    g_autofree char *summary = g_strdup_printf("Cannot read %s", call->resource->name);

    run_with_defaults(call, call->resource->attributes, call->resource->read, summary);
    conform_state(call, TF_CONFORM_STATE);
}

void tf_run_validate_provider(TfCall *call, const TfProvider *provider)
{
    validate(call, provider->attributes, provider->validate);
}

void tf_run_configure(TfCall *call, const TfProvider *provider)
{
    run_with_defaults(call, provider->attributes, provider->configure,
                      "Cannot configure the provider");
}

void tf_run_function(TfCall *call, const TfFunction *function)
{
    tf_call_set_state(call, tf_value_new_object());
    validate(call, function->parameters, NULL);
    if (!tf_failed(call))
        tf_call_run(call, function->run, function->name);
    tf_call_set_state(
        call, tf_conform(function->returns, tf_get(call->state, "result"), TF_CONFORM_STATE));
}
