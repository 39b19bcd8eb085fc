/* Finds out from the upstream provider's schema whether the front can serve its resources. Users
 * pin any version of that provider, so the front cannot assume that an attribute exists.
 *
 * A schema tree is a TfValue that has the shape of a schema, so that tf_get() can search it. An
 * object has a member for each attribute and block, a list of objects has one item, and everything
 * else is `true`. So a schema has "agent.0.timeout" if that path is not null in its tree. */
#pragma once

#include "terraform/protocol/message.h"
#include "terraform/providers/front/fronted-provider.h"

/* Gives an object that holds the tree of the provider's block as "provider", and the tree of each
 * VM resource under the resource's name. The functions below take that object. */
TfValue *schema_trees_new(const FrontedProvider *provider, const Pb__SchemaReply *schema);

/* Says why the front cannot serve the resource, as in "lacks `started`", or gives NULL if it can.
 * The caller frees the text. */
char *schema_find_mismatch(const TfValue *schema_trees, const FrontedResource *resource);
/* Tells whether the front can serve the resource. */
bool schema_fits(const TfValue *schema_trees, const FrontedResource *resource);
/* Gives the table of what the front adds to this version's provider block, or NULL for nothing. */
const TfAttribute *schema_provider_additions(const TfValue *schema_trees,
                                             const FrontedProvider *provider);
