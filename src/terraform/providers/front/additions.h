/* What the front adds to a resource or to the provider's block, as a table of attributes. The
 * upstream provider never sees these, so they are taken out of each value that goes to it, and put
 * into each value that comes back.
 *
 *     static const TfAttribute added[] = {
 *         UPSTREAM_LIST("network_device", additions_for_nic),
 *         READY_BLOCK_ROW,
 *         RESULT_ROWS,
 *         { 0 },
 *     };
 */
#pragma once

#include "terraform/plugin/tables.h"

/* clang-format off */

/* Rows for the upstream provider's own lists of objects, and objects, that have additions inside.
 * It does not matter whether its schema has them as blocks or as attributes. */
#define UPSTREAM_LIST(name, rows) UPSTREAM_LIST_BY_KEY(name, rows, NULL)
#define UPSTREAM_LIST_BY_KEY(name, rows, key_name) \
    { (name), TF_BLOCK_LIST(rows), .key = (key_name), .data = &additions_upstream_mark }
#define UPSTREAM_OBJECT(name, rows) { (name), TF_BLOCK(rows), .data = &additions_upstream_mark }

/* clang-format on */

extern const char additions_upstream_mark;
/* The three rule lists. */
extern const TfAttribute additions_for_nic[];

bool additions_row_is_upstream(const TfAttribute *row);

/* Whether the value has each of the additions at its top level. */
bool additions_are_in(const TfAttribute *rows, const TfValue *value);
/* A copy of the value without the additions. */
TfValue *additions_strip(const TfAttribute *rows, const TfValue *value);
/* Puts them into the value: those that users write from `arguments`, and the computed ones from
 * `results`. What those lack becomes null. */
void additions_insert(const TfAttribute *rows, TfValue *value, const TfValue *arguments,
                      const TfValue *results);
/* A copy of the value with nothing but the additions that users write. */
TfValue *additions_extract(const TfAttribute *rows, const TfValue *value);
