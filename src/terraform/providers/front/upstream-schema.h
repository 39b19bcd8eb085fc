/* The upstream provider's schema: what the front learns from it, and what the front adds to it.
 *
 * An outline is a value with the shape of a schema. An object has a member for each attribute and
 * block, a list of objects has one item, and all else is `true`. So a schema has a path such as
 * "agent.0.timeout" if that path is not null in its outline. */
#pragma once

#include "terraform/protocol/message.h"
#include "terraform/providers/front/kind.h"

/* The kind's resource of that name, or NULL. */
const FrontedResource *schema_find_resource(const FrontKind *kind, const char *name);

/* An object with the outline of the provider's block as "provider", and that of each of the kind's
 * resources under the resource's name. A name that a schema has twice becomes a leaf, so that
 * nothing is added inside it. */
TfValue *schema_outline(const FrontKind *kind, const Pb__SchemaReply *schema);

/* These take what schema_outline() gives. */

/* Why the front cannot serve the resource, as "lacks NAME" or the like; NULL if it can. */
char *schema_find_obstacle(const TfValue *outlines, const FrontedResource *resource);
bool schema_fits(const TfValue *outlines, const FrontedResource *resource);
/* What the front adds to the provider's block, or NULL. */
const TfAttribute *schema_provider_additions(const TfValue *outlines, const FrontKind *kind);

/* Adds to the schema all that fits. The new parts belong to the arena, so `schema` has to be a
 * shallow copy of an unpacked message. */
void schema_extend(Arena *arena, const FrontKind *kind, const TfValue *outlines,
                   Pb__SchemaReply *schema);
