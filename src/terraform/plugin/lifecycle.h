/* The steps that Terraform asks of a resource, such as validate, plan and apply. Each step does
 * what follows from the resource's table, and runs the resource's handler.
 *
 * A step takes a call that holds what Terraform sent, and leaves its answer in call->state and in
 * the call's diagnostics. There is no I/O here, so a test can drive a resource without a server. */
#pragma once

#include "terraform/plugin/call.h"

/* Checks call->config. */
void tf_run_validate(TfCall *call);
/* Fits call->state, which was stored with that version of the schema, to today's table. */
void tf_run_upgrade(TfCall *call, int64_t version);
/* Refreshes call->prior. The state becomes null if the object no longer exists. */
void tf_run_read(TfCall *call);
/* Plans the change from call->prior to call->config. */
void tf_run_plan(TfCall *call);
/* Carries out the plan in call->state, and also needs call->config and call->prior. A null prior
 * means a create, and a null plan a delete. */
void tf_run_apply(TfCall *call);
/* Starts a state from call->import_id. */
void tf_run_import(TfCall *call);
/* Reads the data source that call->config describes. */
void tf_run_read_data(TfCall *call);

/* For these two, call->config is the provider's block. */
void tf_run_validate_provider(TfCall *call, const TfProvider *provider);
void tf_run_configure(TfCall *call, const TfProvider *provider);
/* Takes the arguments from call->config, and leaves the function's result as call->state. */
void tf_run_function(TfCall *call, const TfFunction *function);
