/* Writes a provider's tables as the JSON that `terraform-provider-guestip --schema NAME` prints.
 * The reference pages are made from it, and `guestip terraform use` checks projects against it.
 *
 * The provider is an object with `name`, `doc`, `attributes`, `resources`, `data_sources` and
 * `functions`. The last three are lists of objects with their own `name`, `doc` and `attributes`.
 * A resource may also have `importable` and `import_doc`, and a function has `returns`.
 *
 * An attribute has `name`, and either `type` in Terraform's JSON notation or `block`, which is
 * "single", "list" or "set". Blocks that may also be written with `=` have `type`. The other keys
 * are present only where they apply:
 *
 *   - `attributes` lists the members of a block or object.
 *   - `required`, `optional`, `computed`, `sensitive`, `replaces`, `count_replaces` and `not_built`
 *     are true if the row has that flag.
 *   - `default`, `env`, `one_of`, `conflicts`, `min`, `max`, `max_items`, `doc` and `deprecated`
 *     come from the fields of TfAttribute. */
#pragma once

#include "terraform/plugin/tables.h"

/* Gives a type in Terraform's JSON notation, such as ["list","string"]. The caller frees it. */
char *tf_type_to_json(const TfType *type);
/* Gives an object with the `name`, `doc` and `attributes` of a table. The caller frees it. */
TfValue *tf_describe_table(const char *name, const char *doc, const TfAttribute *attributes);
/* Gives the whole description. The caller frees it. */
char *tf_provider_to_json(const TfProvider *provider);
