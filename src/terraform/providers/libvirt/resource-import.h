/* H */
#pragma once

#include "terraform/plugin/call.h"

bool import_by_id(TfCall *call, GError **error);
bool import_by_uuid(TfCall *call, GError **error);
bool is_being_imported(const TfCall *call);
bool report_name_taken(TfCall *call, const char *kind, const char *name, const char *import_id);
