/* Fuzzes what an upstream provider sends to the front. The input is tried as the provider's
 * handshake, as its schema, and as the state of a VM. */
#include "fuzz.h"
#include "terraform/plugin/codec.h"
#include "terraform/protocol/handshake.h"
#include "terraform/providers/front/schema-extend.h"

static void try_handshake(const uint8_t *data, size_t size)
{
    g_autofree char *line = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GError) error = NULL;
    int protocol = 0;
    g_autofree char *path = handshake_parse(line, &protocol, &error);

    if (path)
        g_assert_true(*path && strstr(line, path) && (protocol == 5 || protocol == 6));
    else
        g_assert_true(g_utf8_validate(error->message, -1, NULL) && !strchr(error->message, '\n'));
}

/* A schema that has been extended has the front's attributes, and so never fits again. */
static void try_schema(const FrontedProvider *provider, GBytes *bytes)
{
    g_autoptr(Arena) arena = arena_new();
    const void *unpacked = message_unpack(arena, &pb__schema_reply__descriptor, bytes, NULL);

    if (!unpacked)
        return;

    Pb__SchemaReply *schema = arena_copy_message(arena, unpacked);
    g_autoptr(TfValue) before = schema_trees_new(provider, schema);
    schema_extend(arena, provider, before, schema);

    /* protobuf-c reads a field numbered 0 if its tag is padded, but not as it then writes it. */
    const void *sent = message_convert(arena, schema, &pb__schema_reply__descriptor);
    if (!sent)
        return;

    g_autoptr(TfValue) after = schema_trees_new(provider, sent);
    for (const FrontedResource *const *resource = provider->resources; *resource; resource++)
        g_assert_false(schema_fits(after, *resource));
}

static void assert_same_bytes(const TfValue *a, const TfValue *b)
{
    g_autoptr(GBytes) first = tf_value_to_msgpack(a);
    g_autoptr(GBytes) second = tf_value_to_msgpack(b);

    g_assert_true(g_bytes_equal(first, second));
}

/* Whatever the front puts into a state, it takes out again. */
static void try_state(const FrontedResource *resource, const TfValue *state)
{
    const TfAttribute *rows = resource->added.attributes;
    g_autoptr(TfValue) stripped = additions_strip(rows, state);
    g_autoptr(TfValue) completed = tf_value_copy(stripped);
    g_autoptr(VmWait) wait = vm_wait_new(GUESTIP_MODE_GET);
    bool needed = false;

    additions_insert(rows, completed, state, state);
    g_autoptr(TfValue) stripped_again = additions_strip(rows, completed);
    assert_same_bytes(stripped, stripped_again);

    resource->read_settings(completed);
    resource->add_conditions(completed, wait, &needed, NULL);
}

static void try_value(const uint8_t *data, size_t size)
{
    g_autoptr(TfValue) value = NULL;
    g_autoptr(TfValue) again = NULL;

    if (!tf_value_from_foreign_msgpack(data, size, &value, NULL))
        return;

    g_autoptr(GBytes) packed = tf_value_to_msgpack(value);
    g_assert_true(tf_value_from_foreign_msgpack(g_bytes_get_data(packed, NULL),
                                                g_bytes_get_size(packed), &again, NULL));
    assert_same_bytes(value, again);
    for (size_t i = 0; fronted_providers[i] && tf_value_kind(value) == TF_OBJECT; i++) {
        for (const FrontedResource *const *resource = fronted_providers[i]->resources; *resource;
             resource++)
            try_state(*resource, value);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);

    try_handshake(data, size);
    for (size_t i = 0; fronted_providers[i]; i++)
        try_schema(fronted_providers[i], bytes);
    try_value(data, size);
    return 0;
}
