/* What the provider's resources share for `terraform import`. */
#pragma once

#include "terraform/plugin/call.h"

/* These import handlers only store the id. The read that follows fills in the rest of the state. */
bool import_by_id(TfCall *call, GError **error);
bool import_by_uuid(TfCall *call, GError **error);

/* Whether a read handler is completing an import, so that the state has nothing but an id. */
bool is_being_imported(const TfCall *call);

/* Reports that a create has found its name in use, and says how to import the object that has it.
 * `kind` is a word such as "pool". Returns false. */
bool report_name_taken(TfCall *call, const char *kind, const char *name, const char *import_id);
