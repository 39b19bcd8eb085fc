/* The methods for a provider's functions. */
#include "terraform/plugin/lifecycle.h"
#include "terraform/plugin/outcome.h"
#include "terraform/protocol/grpc.h"
#include "terraform/protocol/methods.h"

GBytes *method_get_functions(MethodContext *context, GError **error)
{
    Pb__FunctionsReply reply = PB__FUNCTIONS_REPLY__INIT;

    reply.functions =
        message_from_functions(context->arena, context->provider->functions, &reply.n_functions);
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

static bool read_arguments(MethodContext *context, const TfAttribute *parameters, GError **error)
{
    const Pb__FunctionRequest *request = context->request;
    TfValue *arguments =
        arena_take(context->arena, tf_value_new_object(), (GDestroyNotify)tf_value_free);

    for (size_t i = 0; i < request->n_arguments && parameters[i].name; i++) {
        const TfValue *value = NULL;

        if (!message_to_value(context->arena, request->arguments[i], parameters[i].type, &value,
                              error))
            return false;
        tf_set_member(arguments, parameters[i].name, tf_value_copy(value));
    }
    context->call->config = arguments;
    return true;
}

static Pb__FunctionError *function_error(MethodContext *context, const TfAttribute *parameters)
{
    const GPtrArray *reported = context->call->outcome->diagnostics;
    const TfDiagnostic *last = reported->pdata[reported->len - 1];
    const TfAttribute *parameter = last->path ? tf_attribute_find(parameters, last->path) : NULL;
    Pb__FunctionError *message = arena_message(context->arena, &pb__function_error__descriptor);

    message->text = last->detail;
    if (parameter) {
        message->position_case = PB__FUNCTION_ERROR__POSITION_ARGUMENT;
        message->argument = parameter - parameters;
    }
    return message;
}

GBytes *method_call_function(MethodContext *context, GError **error)
{
    const Pb__FunctionRequest *request = context->request;
    const TfFunction *function = find_function(context->provider, request->name, error);
    Pb__FunctionReply reply = PB__FUNCTION_REPLY__INIT;

    if (!function || !read_arguments(context, function->parameters, error))
        return NULL;

    /* Terraform skips the call if an argument is unknown, but not if it only holds an unknown. */
    if (tf_is_known(context->call->config, NULL))
        tf_run_function(context->call, function);
    else
        tf_call_set_state(context->call, tf_value_new_unknown());

    if (tf_failed(context->call))
        reply.error = function_error(context, function->parameters);
    else
        reply.result = message_from_value(context->arena, context->call->state);
    return message_pack(&reply);
}
