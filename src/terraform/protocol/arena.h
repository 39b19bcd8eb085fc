/* An arena owns all that is allocated for one request, and frees it in one go, as the arenas of
 * Google's protobuf library do. A reply is a tree of small messages that point into the request and
 * into static tables, so it would be hard to free part by part. */
#pragma once

#include <glib.h>
#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

typedef struct Arena Arena;

Arena *arena_new(void);
/* Frees the arena's objects, the newest first. */
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Makes the arena the owner of an object, which may be NULL, and returns that object. */
void *arena_take(Arena *arena, void *object, GDestroyNotify destroy);
/* Makes an empty message of that type. */
void *arena_message(Arena *arena, const ProtobufCMessageDescriptor *type);
/* Makes an array of null pointers, for a message's repeated field. */
void *arena_pointers(Arena *arena, size_t count);
/* Makes a shallow copy of a message, whose fields point to the same things as the original's. */
void *arena_copy_message(Arena *arena, const void *message);
/* Makes a copy of a repeated field that has *count items, appends n_more items, and updates *count.
 * With nothing to append, this gives an array whose items may be replaced. */
void *arena_join(Arena *arena, const void *items, size_t *count, const void *more, size_t n_more);
