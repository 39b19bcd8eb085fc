/* One call of a resource's handler: the values that the handler is given, and the functions with
 * which it reports back. `config` is what the user wrote, `prior` is the stored state, and `state`
 * is the handler's answer.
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
 * The plan has the defaults filled in, and so has the config of `configure` and of a data source.
 * Any other config is as the user wrote it, so it shows which arguments are set. An unknown that a
 * handler leaves in the state of an existing object becomes null. */
#pragma once

#include <gio/gio.h>

#include "terraform/plugin/tables.h"

struct TfCall {
    const TfResource *resource; /* NULL for the provider's own handlers and for functions */
    const TfValue *config;
    const TfValue *prior; /* NULL in the plan of a create */
    TfValue *state;
    const char *import_id;
    void *provider; /* set by `configure`; NULL in validate, upgrade and functions */

    /* Cancelled at the first Ctrl-C, on SIGTERM or SIGHUP, and when Terraform dies. The handler
     * should then fail soon, and its reply is still sent. It may first clean up, without using this
     * cancellable. The process waits for that, but for no more than 30 s once Terraform has died.
     */
    GCancellable *cancellable;

    struct TfOutcome *outcome; /* what the functions below have recorded */
};

/* A diagnostic is an error or a warning that Terraform shows to the user. The summary is its short
 * title. The path, such as "disk.0.size", makes Terraform quote that line of the configuration, and
 * may be NULL. The text may hold any bytes, since it is made valid, printable UTF-8. */

/* Returns false, so that a handler can end with it. */
bool tf_error(TfCall *call, const char *path, const char *summary, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void tf_warning(TfCall *call, const char *path, const char *summary, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* Names the attribute that caused the GError that the handler is failing with. Returns false:
 *     if (!find_pool(name, error))
 *         return tf_set_error_path(call, "pool"); */
bool tf_set_error_path(TfCall *call, const char *path);
/* Tells whether an error has been reported. If so, the call fails whatever its handler returns. */
bool tf_failed(const TfCall *call);

/* Formats a path, which lives as long as the call. */
const char *tf_path(TfCall *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Gives the path of a block's member, or of the block itself if `name` is NULL. The block must be a
 * part of the call's config, prior or state. The path lives as long as the call. */
const char *tf_path_in(TfCall *call, const TfValue *block, const char *name);

/* Makes Terraform record call->state even if the handler fails. Otherwise a failed create records
 * nothing, and a failed update or delete records the prior state.
 *
 * A create calls this as soon as the object exists, so that a failure leaves the resource tainted.
 * An update that got part of the way first puts the real values in call->state. */
void tf_keep_state(TfCall *call);
/* Reports that the object no longer exists, which removes it from the state. A read calls this, and
 * so does a create that has removed its object again after tf_keep_state(). */
void tf_gone(TfCall *call);

/* Tells, in a plan or an update, whether the state differs from the prior state at that path. An
 * unknown always differs. In a resource that is like_sdkv2, one empty value equals another. */
bool tf_changed(const TfCall *call, const char *path);
/* Lets a plan handler replace the resource for a change that the table does not mark. */
void tf_require_replace(TfCall *call, const char *path);
/* Lets a plan handler refuse its plan in a way that does not stop `terraform destroy`. A destroy
 * begins with an ordinary plan, which it throws away, but an error in that plan would end it. So
 * the plan gets the text as a warning, and applying the plan fails with it before any handler runs.
 * In a replacement, the old object is then not deleted. */
void tf_refuse_apply(TfCall *call, const char *path, const char *text);
/* Tells a plan handler whether the plan, as it stands, replaces the resource. */
bool tf_will_replace(const TfCall *call);

/* Tells whether Terraform has gone, in which case nothing that this call returns is recorded. */
bool tf_terraform_has_exited(const TfCall *call);

/* Makes a call for one of the steps in lifecycle.h. The call owns `state`, and borrows the rest. */
TfCall *tf_call_new(const TfResource *resource, const TfValue *config, const TfValue *prior,
                    TfValue *state);
void tf_call_free(TfCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TfCall, tf_call_free)
/* Gives the diagnostics for a test to compare, each as a line "error: PATH: SUMMARY: DETAIL". The
 * caller frees the text. */
char *tf_call_describe(const TfCall *call);
