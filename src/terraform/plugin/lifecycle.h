/* The steps of a resource's life, on values alone: the table's part and then the handler's.
 *
 * Each takes a call that holds what Terraform sent, and leaves the answer in call->state and the
 * call's diagnostics. Tests can drive a resource through these with no server. */
#pragma once

#include "terraform/plugin/call.h"

/* From config. */
void tf_run_validate(TfCall *call);
/* From state, the stored JSON, which was written with that version of the schema. */
void tf_run_upgrade(TfCall *call, int64_t version);
/* From prior. */
void tf_run_read(TfCall *call);
/* From config and prior. */
void tf_run_plan(TfCall *call);
/* From config, prior and state, which is the plan. Null prior creates; null state deletes. */
void tf_run_apply(TfCall *call);
/* From import_id. */
void tf_run_import(TfCall *call);
/* From config. */
void tf_run_read_data(TfCall *call);

/* These three take config. */
void tf_run_validate_provider(TfCall *call, const TfProvider *provider);
void tf_run_configure(TfCall *call, const TfProvider *provider);
void tf_run_function(TfCall *call, const TfFunction *function);
