/* Copying values into a resource's state. */
#pragma once

#include "terraform/plugin/value.h"

/* Copies the members of `seen`, which were read from the host, into `stored`. With `only_blanks`, a
 * member that `stored` has already is left alone. That is for resources with a stylesheet, whose
 * changes must not show up as drift. */
void state_merge(TfValue *stored, const TfValue *seen, bool only_blanks);

/* Gives `to` a copy of the value that `from` has at that path. */
void copy_at(TfValue *to, const TfValue *from, const char *path);
