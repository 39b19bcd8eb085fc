/* The upstream provider's schema: what the front learns from it, and what the front adds to it.
 *
 * An schema_tree is a value with the shape of a schema. An object has a member for each attribute
 * and block, a list of objects has one item, and all else is `true`. So a schema has a path such as
 * "agent.0.timeout" if that path is not null in its schema_tree. */
#pragma once

#include "terraform/protocol/message.h"
#include "terraform/providers/front/fronted-provider.h"

/* The provider's resource of that name, or NULL. */
const FrontedResource *schema_find_resource(const FrontedProvider *provider, const char *name);

/* An object with the schema_tree of the provider's block as "provider", and that of each of the
 * provider's resources under the resource's name. A name that a schema has twice becomes a leaf, so
 * that nothing is added inside it. */
TfValue *schema_trees_new(const FrontedProvider *provider, const Pb__SchemaReply *schema);

/* These take what schema_trees_new() gives. */

/* Why the front cannot serve the resource, as "lacks NAME" or the like; NULL if it can. */
char *schema_find_mismatch(const TfValue *schema_trees, const FrontedResource *resource);
bool schema_fits(const TfValue *schema_trees, const FrontedResource *resource);
/* What the front adds to the provider's block, or NULL. */
const TfAttribute *schema_provider_additions(const TfValue *schema_trees,
                                             const FrontedProvider *provider);

/* Adds to the schema all that fits. The new parts belong to the arena, so `schema` has to be a
 * shallow copy of an unpacked message. */
void schema_extend(Arena *arena, const FrontedProvider *provider, const TfValue *schema_trees,
                   Pb__SchemaReply *schema);
