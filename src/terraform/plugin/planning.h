/* Planning from a table. */
#pragma once

#include "terraform/plugin/call.h"

/* The state that call->config leads to from call->prior. */
TfValue *tf_plan_from_table(TfCall *call);
/* Requires replacement for each flagged attribute that differs between prior and state. */
void tf_plan_replacements(TfCall *call);
/* A copy of call->config with its defaults filled in. */
TfValue *tf_config_with_defaults(TfCall *call, const TfAttribute *attributes);
