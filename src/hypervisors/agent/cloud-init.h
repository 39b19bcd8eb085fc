/* Whether cloud-init has finished in this boot, judged by the files that it leaves. */
#pragma once

#include "core/observation.h"
#include "hypervisors/agent/guest-files.h"

/* What one look passes on to the next. It starts as zeros. */
typedef struct {
    char *boot_id;         /* of the boot in which cloud-init was last seen to have ended */
    int64_t ended_at;      /* when we first saw that */
    Observation *finished; /* the answer for the rest of that boot; NULL while a reboot is due */

    int64_t interrupted_at; /* when we first saw that its last stage was ended halfway, or 0 */

    /* While it runs, most looks try only for its result, and repeat this error if there is none. */
    GError *running;
    const char *result_path;
    unsigned n_repeats;
} CloudInitState;

void cloud_init_state_clear(CloudInitState *state);

/* Gives an observation with cloud-init's warnings, or fails with REASON_CLOUD_INIT_RUNNING,
 * REASON_CLOUD_INIT_FAILED or REASON_UNSUPPORTED. now is in microseconds. */
Observation *cloud_init_judge(GuestFiles *files, CloudInitState *state, int64_t now,
                              GError **error);

/* Gives an empty observation if cloud-init has made this boot's SSH host keys, or will not run.
 * Otherwise it fails with REASON_CLOUD_INIT_RUNNING. */
Observation *cloud_init_judge_key_renewal(GuestFiles *files, GError **error);
