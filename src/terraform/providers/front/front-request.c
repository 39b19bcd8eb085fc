/* Unpacks a request, calls the upstream provider, and converts the values on the way. */
#include "terraform/providers/front/front-request.h"

#include "terraform/plugin/codec.h"

static void *unpack_editable(Arena *arena, const ProtobufCMessageDescriptor *type, GBytes *bytes,
                             GError **error)
{
    const void *message = message_unpack(arena, type, bytes, error);

    /* protobuf-c frees the original by following its pointers, so only a copy may be edited. */
    return message ? arena_copy_message(arena, message) : NULL;
}

void *front_request_unpack(FrontRequest *request, const ProtobufCMessageDescriptor *type,
                           GError **error)
{
    return unpack_editable(request->arena, type, request->bytes, error);
}

void *front_request_call(FrontRequest *request, const char *name, const void *message,
                         const ProtobufCMessageDescriptor *reply_type, GError **error)
{
    Upstream *upstream = request->front->upstream;
    g_autofree char *method =
        name ? g_strdup_printf("/tfplugin%d.Provider/%s", upstream_get_protocol(upstream), name)
             : g_strdup(request->method);
    g_autoptr(GBytes) sent = message ? message_pack(message) : g_bytes_new(NULL, 0);
    g_autoptr(GBytes) reply = upstream_call(upstream, method, sent, error);

    return reply ? unpack_editable(request->arena, reply_type, reply, error) : NULL;
}

Pb__SchemaReply *front_request_fetch_schema(FrontRequest *request, GError **error)
{
    Front *front = request->front;
    const char *name =
        upstream_get_protocol(front->upstream) == 5 ? "GetSchema" : "GetProviderSchema";
    Pb__SchemaReply *schema =
        front_request_call(request, name, NULL, &pb__schema_reply__descriptor, error);

    if (schema && !front->schema_trees)
        front->schema_trees = schema_trees_new(front->provider, schema);
    return schema;
}

bool front_request_load_schema_trees(FrontRequest *request, GError **error)
{
    Front *front = request->front;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&front->lock);

    if (!front->schema_trees && !front_request_fetch_schema(request, error))
        return false;
    request->schema_trees = front->schema_trees;
    request->hypervisor = front->hypervisor;
    return true;
}

bool front_request_can_wait(const FrontRequest *request)
{
    return request->hypervisor && !request->hypervisor->why_no_access;
}

GBytes *front_request_pass_on(FrontRequest *request, GError **error)
{
    return upstream_call(request->front->upstream, request->method, request->bytes, error);
}

TfValue *front_request_keep(FrontRequest *request, TfValue *value)
{
    return arena_take(request->arena, value, (GDestroyNotify)tf_value_free);
}

static bool decode(const Pb__Value *message, TfValue **value, GError **error)
{
    if (message && message->msgpack.len > 0)
        return tf_value_from_foreign_msgpack(message->msgpack.data, message->msgpack.len, value,
                                             error);
    return !message || message->json.len == 0 ||
           tf_value_from_json((const char *)message->json.data, message->json.len, value, error);
}

bool front_request_decode(FrontRequest *request, const Pb__Value *message, TfValue **value,
                          GError **error)
{
    g_autoptr(GError) problem = NULL;

    *value = NULL;
    const bool decoded = decode(message, value, &problem);
    front_request_keep(request, *value);
    if (decoded && (!*value || tf_value_kind(*value) == TF_OBJECT))
        return true;
    g_set_error(error, GRPC_ERROR, GRPC_INVALID_ARGUMENT, "cannot read a value: %s",
                problem ? problem->message : "it is not an object");
    return false;
}

TfValue *front_request_strip(FrontRequest *request, const TfValue *value)
{
    return front_request_keep(request, additions_strip(request->additions, value));
}

Pb__Value *front_request_encode(FrontRequest *request, const TfValue *value)
{
    return message_from_value(request->arena, value);
}

void front_request_add_diagnostics(FrontRequest *request, Pb__Diagnostic ***diagnostics,
                                   size_t *count)
{
    size_t n_own = 0;
    Pb__Diagnostic **own =
        message_from_diagnostics(request->arena, request->call, request->additions, &n_own);

    *diagnostics = arena_join(request->arena, *diagnostics, count, own, n_own);
}
