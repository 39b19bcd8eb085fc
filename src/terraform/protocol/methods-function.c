/* The methods for a provider's functions. */
#include "terraform/plugin/lifecycle.h"
#include "terraform/plugin/outcome.h"
#include "terraform/protocol/grpc.h"
#include "terraform/protocol/methods.h"

GBytes *method_get_functions(Exchange *exchange, GError **error)
{
    Pb__FunctionsReply reply = PB__FUNCTIONS_REPLY__INIT;

    reply.functions =
        message_from_functions(exchange->arena, exchange->provider->functions, &reply.n_functions);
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

GBytes *method_call_function(Exchange *exchange, GError **error)
{
    const Pb__FunctionRequest *request = exchange->request;
    const TfFunction *function = find_function(exchange->provider, request->name, error);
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
