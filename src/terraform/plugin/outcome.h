/* The record of what a handler has reported through call.h. The code that runs handlers reads it,
 * and handlers themselves do not. */
#pragma once

#include "terraform/plugin/call.h"

typedef struct {
    bool is_error;
    char *path; /* of the attribute that it is about, or NULL */
    char *summary;
    char *detail;
} TfDiagnostic;

typedef struct TfOutcome {
    GPtrArray *diagnostics;         /* of TfDiagnostic */
    GPtrArray *replace_paths;       /* the paths given to tf_require_replace() */
    GStringChunk *strings;          /* the paths that live as long as the call */
    const char *error_path;         /* from tf_set_error_path() */
    const char *refusal;            /* from tf_refuse_apply() */
    bool keeps_state;               /* from tf_keep_state() */
    bool gone;                      /* from tf_gone() */
    GCancellable *terraform_exited; /* borrowed, and NULL outside a server */
} TfOutcome;

/* Runs a handler, which may be NULL, and turns its GError into a diagnostic with that summary.
 * Returns whether the call is still free of errors. */
bool tf_call_run(TfCall *call, TfHandler handler, const char *summary);
/* Replaces call->state. The call owns the new value. */
void tf_call_set_state(TfCall *call, TfValue *state);
/* These two add a step to a path. The result lives as long as the call. The first also takes a NULL
 * path, for a member of the resource itself. */
const char *tf_path_to_member(TfCall *call, const char *path, const char *name);
const char *tf_path_to_item(TfCall *call, const char *path, size_t index);
