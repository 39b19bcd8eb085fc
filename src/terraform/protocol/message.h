/* Between the plugin library's values and the protocol's messages. All that a reply is built from
 * belongs to an arena, which is freed in one go. */
#pragma once

#include "terraform/plugin/call.h"
#include "tfplugin.pb-c.h"

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Returns the object, which the arena now owns. It may be NULL. */
void *arena_take(Arena *arena, void *object, GDestroyNotify destroy);
/* An empty message of that type. */
void *arena_message(Arena *arena, const ProtobufCMessageDescriptor *type);
/* Room for the pointers of a repeated field. */
void *arena_pointers(Arena *arena, size_t count);
/* A shallow copy. */
void *arena_copy_message(Arena *arena, const void *message);
/* A copy of a repeated field, with more items after its own. Adds to *count. */
void *arena_join(Arena *arena, const void *items, size_t *count, const void *more, size_t n_more);

/* These two fail with GRPC_INVALID_ARGUMENT. The value is the arena's. */
void *message_unpack(Arena *arena, const ProtobufCMessageDescriptor *type, GBytes *bytes,
                     GError **error);
bool message_to_value(Arena *arena, const Pb__Value *message, const TfType *type,
                      const TfValue **value, GError **error);

GBytes *message_pack(const void *message);
/* A copy of the message as another type, which declares others of its fields. NULL if those are
 * not well-formed. */
void *message_convert(Arena *arena, const void *message, const ProtobufCMessageDescriptor *type);
Pb__Value *message_from_value(Arena *arena, const TfValue *value);
/* A dotted path as far as it leads through blocks, to an attribute at most; or NULL. */
Pb__Path *message_from_path(Arena *arena, const TfAttribute *attributes, const char *path);
Pb__Diagnostic **message_from_diagnostics(Arena *arena, const TfCall *call,
                                          const TfAttribute *attributes, size_t *count);

/* legacy is as in TfResource. */
Pb__Block *message_from_attributes(Arena *arena, const TfAttribute *attributes, const char *doc,
                                   bool like_sdkv2);
Pb__SchemaReply *message_from_provider(Arena *arena, const TfProvider *provider);
Pb__NamedFunction **message_from_functions(Arena *arena, const TfFunction *const *functions,
                                           size_t *count);
