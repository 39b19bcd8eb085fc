/* What a handler is given, and how it reports back.
 *
 *   handler            config  prior  state starts as        and ends as
 *   validate           yes
 *   configure          yes
 *   plan               yes     (yes)  the table's plan       the plan
 *   create             yes            the plan               what exists
 *   update             yes     yes    the plan               what exists
 *   read                       yes    a copy of prior        what exists
 *   read (data source) yes            a copy of config       the result
 *   delete, roll_back          yes    a copy of prior
 *   import                            an empty object        enough for read
 *   upgrade                           the JSON as stored     fit for the table
 *
 * Defaults are filled in in the plan and in the config of configure and of data sources. Elsewhere
 * config is as written, which tells what the user has set. Unknowns that a handler leaves in what
 * exists become null. */
#pragma once

#include <gio/gio.h>

#include "terraform/plugin/tables.h"

struct TfCall {
    const TfResource *resource; /* NULL for the provider's own handlers and for functions */
    const TfValue *config;
    const TfValue *prior; /* NULL in the plan of a create */
    TfValue *state;
    const char *import_id;
    void *provider; /* what configure has set; NULL in validate, upgrade and functions */

    /* Cancelled at the first Ctrl-C, on SIGTERM, and when Terraform dies. The handler should then
     * fail soon. It may first clean up, using no cancellable: the process waits for it,
     * though for no more than 30 s once Terraform has died. */
    GCancellable *cancellable;

    struct TfOutcome *outcome; /* the plugin library's own */
};

/* Diagnostics. The path, which may be NULL, makes Terraform show that line of the configuration.
 * The summary is a short title. Any bytes may be passed: they are made valid, printable UTF-8. */

/* Returns false, so that a handler can end with it. */
bool tf_error(TfCall *call, const char *path, const char *summary, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void tf_warning(TfCall *call, const char *path, const char *summary, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* Names the attribute that caused the GError that the handler is failing with. Returns false:
 *     if (!find_pool(name, error))
 *         return tf_set_error_path(call, "pool"); */
bool tf_set_error_path(TfCall *call, const char *path);
/* Whether an error has been reported. If so the call fails, whatever its handler returns. */
bool tf_failed(const TfCall *call);

/* These make paths that live as long as the call. */
const char *tf_path(TfCall *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Of the member `name` (NULL: of the block itself) of a block in config, prior or state. */
const char *tf_path_in(TfCall *call, const TfValue *block, const char *name);

/* After a failure, Terraform normally records what it had before: nothing for a create, prior
 * for an update or delete. From this call on it records call->state instead. A create calls it as
 * soon as the object exists, and a failure then leaves the resource tainted. An update that got
 * part of the way first puts the real values in call->state. */
void tf_keep_state(TfCall *call);
/* From read: the object no longer exists. From create, after tf_keep_state(): it was removed. */
void tf_gone(TfCall *call);

/* In plan and update: whether state differs from prior at that path. An unknown differs; in a
 * legacy resource, empty values do not differ from each other. */
bool tf_changed(const TfCall *call, const char *path);
/* From plan: the change at that path replaces the resource, though its row does not say so. */
void tf_require_replace(TfCall *call, const char *path);
/* From plan: whether the state, as planned so far, replaces the resource. */
bool tf_will_replace(const TfCall *call);

/* Terraform has died, so nothing that this call returns will be recorded. */
bool tf_terraform_has_exited(const TfCall *call);

/* Runs a handler outside a server, as tests do. The call takes over state, but not the others. */
TfCall *tf_call_new(const TfResource *resource, const TfValue *config, const TfValue *prior,
                    TfValue *state);
void tf_call_free(TfCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TfCall, tf_call_free)
/* The diagnostics so far, a line for each: "error: PATH: SUMMARY: DETAIL". The caller frees it. */
char *tf_call_describe(const TfCall *call);
