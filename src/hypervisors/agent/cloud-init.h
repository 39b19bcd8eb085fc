/* Telling whether cloud-init has finished in this boot, from the files that it leaves in the
 * guest. */
#pragma once

#include "core/observation.h"
#include "hypervisors/agent/guest-files.h"

/* What one look at cloud-init passes on to the next. Initialise it with zeros. */
typedef struct {
    char *boot_id;         /* of the boot in which cloud-init was last seen to have ended */
    int64_t ended_at;      /* when we first saw that */
    Observation *finished; /* the answer for the rest of that boot; NULL while a reboot is due */

    int64_t interrupted_at; /* when we first saw its last stage ended halfway, or 0 */

    /* While cloud-init runs, most looks try only to read result_path, and repeat this error if that
     * file is not there yet. That saves opening several other files each time. */
    GError *running;
    const char *result_path;
    unsigned n_repeats;
} CloudInitState;

void cloud_init_state_clear(CloudInitState *state);

/* Returns an observation if cloud-init has finished. It holds cloud-init's warnings, which exist
 * from version 23.4. Otherwise this fails with one of these reasons:
 *
 * REASON_CLOUD_INIT_RUNNING means that it has not finished, or that a reboot is about to follow. A
 * run that was killed and wrote no result stays in this state, since only systemd knows better.
 *
 * REASON_CLOUD_INIT_FAILED means that it finished with errors.
 *
 * REASON_UNSUPPORTED means that it is missing, is switched off or found no data source. Windows's
 * cloudbase-init leaves none of the files, so it counts as missing.
 *
 * now is in microseconds. */
Observation *cloud_init_judge(GuestFiles *files, CloudInitState *state, int64_t now,
                              GError **error);

/* Returns an empty observation if cloud-init has made this boot's SSH host keys, or will not run.
 * Otherwise it fails with REASON_CLOUD_INIT_RUNNING. */
Observation *cloud_init_judge_key_renewal(GuestFiles *files, GError **error);
