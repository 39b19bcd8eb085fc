/* Converts values, paths and diagnostics to and from the protocol's messages. */
#include "terraform/protocol/message.h"

#include "terraform/plugin/codec.h"
#include "terraform/plugin/outcome.h"
#include "terraform/plugin/state-shape.h"
#include "terraform/protocol/grpc.h"

static void free_unpacked(void *message)
{
    protobuf_c_message_free_unpacked(message, NULL);
}

void *message_unpack(Arena *arena, const ProtobufCMessageDescriptor *type, GBytes *bytes,
                     GError **error)
{
    void *message = protobuf_c_message_unpack(type, NULL, g_bytes_get_size(bytes),
                                              g_bytes_get_data(bytes, NULL));

    if (!message)
        g_set_error(error, GRPC_ERROR, GRPC_INVALID_ARGUMENT, "a message is not well-formed");
    return arena_take(arena, message, free_unpacked);
}

GBytes *message_pack(const void *message)
{
    const size_t length = protobuf_c_message_get_packed_size(message);
    uint8_t *bytes = g_malloc(length + 1);

    protobuf_c_message_pack(message, bytes);
    return g_bytes_new_take(bytes, length);
}

void *message_convert(Arena *arena, const void *message, const ProtobufCMessageDescriptor *type)
{
    g_autoptr(GBytes) bytes = message_pack(message);

    return message_unpack(arena, type, bytes, NULL);
}

static bool decode(const Pb__Value *message, const TfType *type, TfValue **value, GError **error)
{
    g_autoptr(TfValue) untyped = NULL;

    if (message->msgpack.len > 0)
        return tf_value_from_msgpack(type, message->msgpack.data, message->msgpack.len, value,
                                     error);
    if (!tf_value_from_json((const char *)message->json.data, message->json.len, &untyped, error))
        return false;
    *value = tf_conform(type, type->kind == TF_TYPE_DYNAMIC ? tf_get(untyped, "value") : untyped,
                        TF_CONFORM_STATE);
    return true;
}

bool message_to_value(Arena *arena, const Pb__Value *message, const TfType *type,
                      const TfValue **value, GError **error)
{
    g_autoptr(GError) problem = NULL;
    TfValue *decoded = NULL;

    if (message && !decode(message, type, &decoded, &problem)) {
        g_set_error(error, GRPC_ERROR, GRPC_INVALID_ARGUMENT, "cannot read a value: %s",
                    problem->message);
        return false;
    }
    *value = arena_take(arena, decoded, (GDestroyNotify)tf_value_free);
    return true;
}

Pb__Value *message_from_value(Arena *arena, const TfValue *value)
{
    Pb__Value *message = arena_message(arena, &pb__value__descriptor);
    void *bytes = g_bytes_unref_to_data(tf_value_to_msgpack(value), &message->msgpack.len);

    message->msgpack.data = arena_take(arena, bytes, g_free);
    return message;
}

/* Fills in one step of a path, and gives the type that it leads to, or NULL if it leads nowhere. No
 * path leads to an item of a set. */
static const TfType *follow_step(const TfType *type, char *text, Pb__Step *step, TfType *storage)
{
    if (type->kind == TF_TYPE_BLOCK) {
        const TfAttribute *attribute = tf_attribute_find(type->attributes, text);

        step->selector_case = PB__STEP__SELECTOR_ATTRIBUTE;
        step->attribute = text;
        return attribute ? attribute->type : NULL;
    }

    gint64 index = 0;
    if (type->kind != TF_TYPE_BLOCK_LIST ||
        !g_ascii_string_to_signed(text, 10, 0, G_MAXINT, &index, NULL))
        return NULL;
    step->selector_case = PB__STEP__SELECTOR_INDEX;
    step->index = index;
    return tf_type_of_items(type, storage);
}

Pb__Path *message_from_path(Arena *arena, const TfAttribute *attributes, const char *path)
{
    char **texts =
        arena_take(arena, g_strsplit(path ? path : "", ".", -1), (GDestroyNotify)g_strfreev);
    Pb__Path *message = arena_message(arena, &pb__path__descriptor);
    TfType storage = *TF_BLOCK(attributes);
    const TfType *type = &storage;

    message->steps = arena_pointers(arena, g_strv_length(texts));
    /* A path that goes on into an attribute's value can make Terraform show the wrong line. */
    for (char **text = texts; *text && type && tf_type_is_block(type); text++) {
        Pb__Step *step = arena_message(arena, &pb__step__descriptor);

        type = follow_step(type, *text, step, &storage);
        if (type)
            message->steps[message->n_steps++] = step;
    }
    return message->n_steps > 0 ? message : NULL;
}

bool message_diagnostics_have_error(Pb__Diagnostic *const *diagnostics, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (diagnostics[i]->severity == PB__DIAGNOSTIC__SEVERITY__ERROR)
            return true;
    }
    return false;
}

Pb__Diagnostic **message_from_diagnostics(Arena *arena, const TfCall *call,
                                          const TfAttribute *attributes, size_t *count)
{
    const GPtrArray *diagnostics = call->outcome->diagnostics;
    Pb__Diagnostic **messages = arena_pointers(arena, diagnostics->len);

    for (unsigned i = 0; i < diagnostics->len; i++) {
        const TfDiagnostic *diagnostic = diagnostics->pdata[i];

        messages[i] = arena_message(arena, &pb__diagnostic__descriptor);
        messages[i]->severity = diagnostic->is_error ? PB__DIAGNOSTIC__SEVERITY__ERROR
                                                     : PB__DIAGNOSTIC__SEVERITY__WARNING;
        messages[i]->summary = diagnostic->summary;
        messages[i]->detail = diagnostic->detail;
        messages[i]->path = message_from_path(arena, attributes, diagnostic->path);
    }
    *count = diagnostics->len;
    return messages;
}
