/* Works out a resource's plan from its table. */
#pragma once

#include "terraform/plugin/call.h"

/* Gives the state that applying call->config to call->prior will lead to. The caller frees it. */
TfValue *tf_plan_from_table(TfCall *call);
/* Calls tf_require_replace() for each change from call->prior to call->state that the table marks
 * with TF_REPLACES or TF_COUNT_REPLACES. */
void tf_plan_replacements(TfCall *call);
/* Gives a copy of call->config with its defaults filled in. The caller frees it. */
TfValue *tf_config_with_defaults(TfCall *call, const TfAttribute *attributes);
/* Tells whether a configured value leaves a computed attribute for the provider to choose. Null and
 * an absence of blocks do so, and with like_sdkv2 so does "". */
bool tf_plan_is_unset(const TfAttribute *attribute, const TfValue *config, bool like_sdkv2);
