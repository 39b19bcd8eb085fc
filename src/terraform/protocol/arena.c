/* Keeps a list of objects, and frees them together. */
#include "terraform/protocol/arena.h"

typedef struct {
    void *object;
    GDestroyNotify destroy;
} Owned;

struct Arena {
    GArray *owned;
};

Arena *arena_new(void)
{
    Arena *arena = g_new0(Arena, 1);

    arena->owned = g_array_new(false, false, sizeof(Owned));
    return arena;
}

void arena_free(Arena *arena)
{
    for (unsigned i = arena->owned->len; i > 0; i--) {
        const Owned *owned = &g_array_index(arena->owned, Owned, i - 1);

        owned->destroy(owned->object);
    }
    g_array_unref(arena->owned);
    g_free(arena);
}

void *arena_take(Arena *arena, void *object, GDestroyNotify destroy)
{
    const Owned owned = { object, destroy };

    if (object)
        g_array_append_val(arena->owned, owned);
    return object;
}

void *arena_message(Arena *arena, const ProtobufCMessageDescriptor *type)
{
    void *message = g_malloc(type->sizeof_message);

    protobuf_c_message_init(type, message);
    return arena_take(arena, message, g_free);
}

void *arena_pointers(Arena *arena, size_t count)
{
    return arena_take(arena, g_new0(void *, count), g_free);
}

void *arena_copy_message(Arena *arena, const void *message)
{
    const ProtobufCMessage *base = message;

    return arena_take(arena, g_memdup2(message, base->descriptor->sizeof_message), g_free);
}

void *arena_join(Arena *arena, const void *items, size_t *count, const void *more, size_t n_more)
{
    void **joined = arena_pointers(arena, *count + n_more);

    for (size_t i = 0; i < *count; i++)
        joined[i] = ((void *const *)items)[i];
    for (size_t i = 0; i < n_more; i++)
        joined[(*count)++] = ((void *const *)more)[i];
    return joined;
}
