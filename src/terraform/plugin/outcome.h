/* What a handler has reported through call.h, for the rest of the plugin library. */
#pragma once

#include "terraform/plugin/call.h"

typedef struct {
    bool is_error;
    char *path; /* or NULL */
    char *summary;
    char *detail;
} TfDiagnostic;

typedef struct TfOutcome {
    GPtrArray *diagnostics;   /* of TfDiagnostic */
    GPtrArray *replace_paths; /* of strings */
    GStringChunk *strings;
    const char *error_path;
    bool keeps_state;
    bool gone;
    GCancellable *terraform_exited; /* borrowed; may be NULL */
} TfOutcome;

/* Runs a handler, which may be NULL, and turns its GError into a diagnostic with that summary.
 * Returns whether the call is still free of errors. */
bool tf_call_run(TfCall *call, TfHandler handler, const char *summary);
/* Takes over the value. */
void tf_call_set_state(TfCall *call, TfValue *state);
/* A path one step longer; `path` may be NULL. They live as long as the call. */
const char *tf_path_to_member(TfCall *call, const char *path, const char *name);
const char *tf_path_to_item(TfCall *call, const char *path, size_t index);
