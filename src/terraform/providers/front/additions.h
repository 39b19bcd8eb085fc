/* The additions are the attributes that the front adds to a resource or to the provider's block.
 * The upstream provider does not know them, so they are taken out of each value that goes to it,
 * and put into each value that comes back. They are declared as a table:
 *
 *     static const TfAttribute added[] = {
 *         UPSTREAM_LIST("network_device", additions_for_nic),
 *         READY_BLOCK_ATTRIBUTE,
 *         RESULT_ATTRIBUTES,
 *         { 0 },
 *     };
 */
#pragma once

#include "terraform/plugin/tables.h"

/* clang-format off */

/* These rows add nothing themselves. They name a list of objects, or an object, that belongs to the
 * upstream provider and has additions inside. Its schema may have it as a block or as an attribute.
 * With a key, a list's items are matched by that member, and otherwise by position. */
#define UPSTREAM_LIST(name, rows) UPSTREAM_LIST_BY_KEY(name, rows, NULL)
#define UPSTREAM_LIST_BY_KEY(name, rows, key_name) \
    { (name), TF_BLOCK_LIST(rows), .doc = UPSTREAM_ROW_DOC, .key = (key_name), \
      .data = &additions_upstream_mark }
#define UPSTREAM_OBJECT(name, rows) \
    { (name), TF_BLOCK(rows), .doc = UPSTREAM_ROW_DOC, .data = &additions_upstream_mark }
#define UPSTREAM_ROW_DOC "This is the provider's own, and guestip adds arguments inside it."

/* clang-format on */

/* Only the address of this is used, to mark those rows. */
extern const char additions_upstream_mark;
/* What most NICs get: `wait_for_ipv4`, `wait_for_ipv6` and `wait_for_ip`. */
extern const TfAttribute additions_for_nic[];

bool additions_row_is_upstream(const TfAttribute *row);

/* Tells whether the value has each of the additions at its top level. If it does not, Terraform was
 * given a schema without them. */
bool additions_are_in(const TfAttribute *rows, const TfValue *value);
/* Gives a copy of the value without the additions. The caller frees it. */
TfValue *additions_strip(const TfAttribute *rows, const TfValue *value);
/* Puts the additions into the value. Those that users write are copied from `arguments`, and the
 * computed ones from `results`. One that is missing there becomes null. */
void additions_insert(const TfAttribute *rows, TfValue *value, const TfValue *arguments,
                      const TfValue *results);
/* Gives a copy of the value with only the additions that users write. The caller frees it. */
TfValue *additions_extract(const TfAttribute *rows, const TfValue *value);
