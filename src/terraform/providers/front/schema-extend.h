/* Adds the front's attributes to the upstream provider's schema, so that Terraform accepts them. */
#pragma once

#include "terraform/providers/front/schema-tree.h"

/* Extends the provider's block and each resource that fits. The new parts belong to the arena, so
 * `schema` has to be a shallow copy of an unpacked message, and not that message itself. */
void schema_extend(Arena *arena, const FrontedProvider *provider, const TfValue *schema_trees,
                   Pb__SchemaReply *schema);
