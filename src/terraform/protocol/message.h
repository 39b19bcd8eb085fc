/* Converts between the plugin library's values and tables, and the protobuf messages of Terraform's
 * plugin protocol, which tfplugin.proto declares. What a function gives belongs to its arena. */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/protocol/arena.h"
#include "tfplugin.pb-c.h"

/* Parses bytes as a message of that type, or fails with GRPC_INVALID_ARGUMENT. */
void *message_unpack(Arena *arena, const ProtobufCMessageDescriptor *type, GBytes *bytes,
                     GError **error);
/* Decodes a value, or fails with GRPC_INVALID_ARGUMENT. A NULL message gives null. */
bool message_to_value(Arena *arena, const Pb__Value *message, const TfType *type,
                      const TfValue **value, GError **error);

/* Serialises a message. The caller frees the bytes. */
GBytes *message_pack(const void *message);
/* Reads a message again as another type, to reach fields that its own type does not declare. Gives
 * NULL if those fields are not well-formed. */
void *message_convert(Arena *arena, const void *message, const ProtobufCMessageDescriptor *type);
Pb__Value *message_from_value(Arena *arena, const TfValue *value);
/* Converts a path such as "disk.0.size". The result stops at the first attribute that is not a
 * block, and is NULL if the path leads nowhere. */
Pb__Path *message_from_path(Arena *arena, const TfAttribute *attributes, const char *path);
/* Converts the call's diagnostics, whose paths lead through `attributes`. */
Pb__Diagnostic **message_from_diagnostics(Arena *arena, const TfCall *call,
                                          const TfAttribute *attributes, size_t *count);
bool message_diagnostics_have_error(Pb__Diagnostic *const *diagnostics, size_t count);

/* These three convert tables into schemas. TfResource explains like_sdkv2. */
Pb__Block *message_from_attributes(Arena *arena, const TfAttribute *attributes, const char *doc,
                                   bool like_sdkv2);
Pb__SchemaReply *message_from_provider(Arena *arena, const TfProvider *provider);
Pb__NamedFunction **message_from_functions(Arena *arena, const TfFunction *const *functions,
                                           size_t *count);
