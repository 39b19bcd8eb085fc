/* Telling whether cloud-init has finished in this boot.
 *
 * Only a result under /run counts, since that folder is empty at each boot. Some files in
 * /var/lib/cloud look as if they would do, but a clone inherits those from its template. */
#include "hypervisors/agent/cloud-init.h"

#include "hypervisors/agent/boot-id.h"
#include "hypervisors/agent/interruption.h"
#include "hypervisors/agent/power-state.h"
#include "util/json-input.h"
#include "util/reason.h"
#include "util/text.h"

#include <string.h>

enum {
    MAX_QUOTED = 5,
    MAX_WARNINGS = 20,
    QUOTED_CHARACTERS = 300,
    /* After this many looks that tried only for the result, all the files are read again. */
    MAX_REPEATS = 7,

    /* A guest that is still up this long after cloud-init was interrupted is not rebooting. */
    SHUTDOWN_GRACE_S = 120,
};

static const char *const stages[] = { "init-local", "init", "modules-config", "modules-final" };

void cloud_init_state_clear(CloudInitState *state)
{
    g_clear_pointer(&state->boot_id, g_free);
    g_clear_pointer(&state->finished, observation_unref);
    g_clear_error(&state->running);
}

static const char *status_file(GuestFiles *files)
{
    return CLOUD_INIT_RUN_FILE(files, "status.json");
}

/* Returns the path at which the result will appear. */
static const char *result_path(GuestFiles *files)
{
    const bool is_bsd = !guest_file(files, "/run/cloud-init/status.json") &&
                        guest_file(files, "/var/run/cloud-init/status.json");
    return is_bsd ? "/var/run/cloud-init/result.json" : "/run/cloud-init/result.json";
}

/* Parses status.json or result.json, both of which keep everything under "v1". */
static json_object *read_record(const char *text)
{
    g_autoptr(json_object) file = text ? json_read(text, strlen(text), NULL) : NULL;
    return json_object_get(json_member(file, "v1", json_type_object));
}

static char *quote_item(json_object *list, size_t index)
{
    const char *text = json_object_get_string(json_object_array_get_idx(list, index));
    return text_excerpt(text ? text : "", QUOTED_CHARACTERS);
}

/* Not finished */

static bool is_switched_off(GuestFiles *files)
{
    if (CLOUD_INIT_RUN_FILE(files, "disabled") ||
        guest_file(files, "/etc/cloud/cloud-init.disabled"))
        return true;

    const char *command_line = guest_file(files, "/proc/cmdline");
    return command_line && strstr(command_line, "cloud-init=disabled");
}

static bool is_installed(GuestFiles *files)
{
    return either_guest_file(files, "/etc/cloud/cloud.cfg", "/usr/local/etc/cloud/cloud.cfg");
}

static GError *explain_running(const char *status_text)
{
    g_autoptr(json_object) status = read_record(status_text);
    const char *stage = json_member_string(status, "stage");
    g_autofree char *excerpt =
        text_excerpt(stage ? stage : "waiting for the next", QUOTED_CHARACTERS);

    return g_error_new(REASON_ERROR, REASON_CLOUD_INIT_RUNNING,
                       "cloud-init is running (stage: %s). /var/log/cloud-init-output.log in the "
                       "guest shows what it is doing.",
                       excerpt);
}

static GError *explain_unfinished(GuestFiles *files)
{
    const char *status = status_file(files);
    if (status)
        return explain_running(status);

    const bool will_start = CLOUD_INIT_RUN_FILE(files, "enabled") != NULL;
    if (!will_start && is_switched_off(files))
        return error_advise(g_error_new(REASON_ERROR, REASON_UNSUPPORTED,
                                        "cloud-init will not run in this boot: it is switched off, "
                                        "or found no data source."),
                            ADVICE_ADD_CLOUD_INIT_DISK, NULL);
    if (!will_start && !is_installed(files))
        return error_advise(g_error_new(REASON_ERROR, REASON_UNSUPPORTED,
                                        "cloud-init is not installed in the guest."),
                            ADVICE_DROP_CLOUD_INIT, NULL);
    return g_error_new(REASON_ERROR, REASON_CLOUD_INIT_RUNNING,
                       "cloud-init has not started. 'cloud-init status --long' in the guest tells "
                       "why.");
}

/* Finished */

static GError *explain_failure(json_object *errors)
{
    const size_t count = json_object_array_length(errors);
    g_autoptr(GString) list = g_string_new(NULL);

    for (size_t i = 0; i < MIN(count, MAX_QUOTED); i++) {
        g_autofree char *quote = quote_item(errors, i);
        g_string_append_printf(list, "%s%s", i ? "; " : "", quote);
    }
    if (count > MAX_QUOTED)
        g_string_append_printf(list, "; and %zu more", count - MAX_QUOTED);
    return g_error_new(REASON_ERROR, REASON_CLOUD_INIT_FAILED,
                       "cloud-init reports: %s. See /var/log/cloud-init-output.log in the guest.",
                       list->str);
}

/* cloud-init lists its warnings by level, such as "WARNING" and "DEPRECATED". */
static void add_warnings(Observation *finished, json_object *by_level)
{
    struct json_object_iterator end = json_object_iter_end(by_level);

    for (struct json_object_iterator level = json_object_iter_begin(by_level);
         !json_object_iter_equal(&level, &end); json_object_iter_next(&level)) {
        json_object *list = json_object_iter_peek_value(&level);
        const size_t count =
            json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;

        for (size_t i = 0; i < count && finished->warnings->len < MAX_WARNINGS; i++) {
            g_autofree char *quote = quote_item(list, i);
            observation_add_warning(finished, "cloud-init: %s", quote);
        }
    }
}

static Observation *observe_finished(GuestFiles *files)
{
    g_autoptr(json_object) status = read_record(status_file(files));
    Observation *finished = observation_new();

    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++) {
        json_object *stage = json_member(status, stages[i], json_type_object);
        json_object *by_level = json_member(stage, "recoverable_errors", json_type_object);
        if (by_level)
            add_warnings(finished, by_level);
    }
    return finished;
}

/* Returns the seconds since the last stage ended. cloud-init records that moment as the guest's
 * uptime. Without that record, the time for which we have seen the result must do. */
static double age_of_result(GuestFiles *files, double seen_for)
{
    g_autoptr(json_object) status = read_record(status_file(files));
    json_object *stage = json_member(status, "modules-final", json_type_object);
    json_object *ended = json_member(stage, "finished", json_type_double);
    const char *uptime = ended ? guest_file(files, "/proc/uptime") : NULL;

    return MAX(seen_for, uptime ? g_ascii_strtod(uptime, NULL) - json_object_get_double(ended) : 0);
}

static bool shutdown_is_under_way(GuestFiles *files, json_object *errors, CloudInitState *state,
                                  int64_t now)
{
    if (!cloud_init_was_interrupted(files, errors) || files->wanted)
        return false;

    if (state->interrupted_at == 0)
        state->interrupted_at = now;
    const double seen_for = (double)(now - state->interrupted_at) / G_USEC_PER_SEC;
    return age_of_result(files, seen_for) < SHUTDOWN_GRACE_S;
}

/* Returns why cloud-init has not finished well, or NULL if it has. */
static GError *check_result(GuestFiles *files, CloudInitState *state, int64_t now)
{
    const char *text = CLOUD_INIT_RUN_FILE(files, "result.json");
    if (!text)
        return explain_unfinished(files);

    g_autoptr(json_object) result = read_record(text);
    json_object *errors = json_member(result, "errors", json_type_array);
    if (!errors)
        return g_error_new(REASON_ERROR, REASON_BAD_REPLY,
                           "The guest's result.json is not as cloud-init writes it.");
    if (shutdown_is_under_way(files, errors, state, now))
        return g_error_new(REASON_ERROR, REASON_CLOUD_INIT_RUNNING,
                           "cloud-init was stopped halfway, as it is when the guest is about to "
                           "reboot. The next boot finishes its work.");
    return json_object_array_length(errors) > 0 ? explain_failure(errors) : NULL;
}

static Observation *judge_in_full(GuestFiles *files, CloudInitState *state, int64_t now,
                                  GError **error)
{
    if (state->finished && state->boot_id && g_strcmp0(guest_boot_id(files), state->boot_id) == 0)
        return observation_ref(state->finished);

    /* User data often switches cloud-init off as its last step, and then orders a reboot. So if we
     * saw that reboot coming, cloud-init being off in the next boot means that it has finished. */
    const bool reboot_was_due = state->ended_at != 0 && !state->finished;
    g_autoptr(GError) unfinished = check_result(files, state, now);
    if (unfinished && !(reboot_was_due && error_is(unfinished, REASON_UNSUPPORTED))) {
        g_propagate_error(error, g_steal_pointer(&unfinished));
        return NULL;
    }

    const bool is_same_boot =
        state->ended_at != 0 && !g_strcmp0(guest_boot_id(files), state->boot_id);
    const bool has_rebooted = reboot_was_due && !is_same_boot;
    const int64_t ended_at = is_same_boot ? state->ended_at : now;
    const bool will_reboot =
        !has_rebooted && power_change_is_due(files, (double)(now - ended_at) / G_USEC_PER_SEC);
    Observation *finished = will_reboot ? NULL : observe_finished(files);
    const char *this_boot = guest_boot_id(files);

    if (!files->wanted) {
        cloud_init_state_clear(state);
        *state = (CloudInitState){
            .boot_id = g_strdup(this_boot),
            .ended_at = ended_at,
            .finished = finished ? observation_ref(finished) : NULL,
        };
    }
    if (will_reboot)
        g_set_error(error, REASON_ERROR, REASON_CLOUD_INIT_RUNNING,
                    "cloud-init is about to reboot the guest or power it off, as its power_state "
                    "setting asks.");
    return finished;
}

static void remember_progress(GuestFiles *files, CloudInitState *state, const GError *failure)
{
    g_clear_error(&state->running);
    if (!error_is(failure, REASON_CLOUD_INIT_RUNNING) || CLOUD_INIT_RUN_FILE(files, "result.json"))
        return;

    state->interrupted_at = 0;
    state->running = g_error_copy(failure);
    state->result_path = result_path(files);
    state->n_repeats = 0;
}

Observation *cloud_init_judge(GuestFiles *files, CloudInitState *state, int64_t now, GError **error)
{
    if (state->running && state->n_repeats < MAX_REPEATS &&
        !guest_file(files, state->result_path)) {
        state->n_repeats += !files->wanted;
        g_propagate_error(error, g_error_copy(state->running));
        return NULL;
    }

    GError *failure = NULL;
    Observation *finished = judge_in_full(files, state, now, &failure);
    if (!files->wanted)
        remember_progress(files, state, failure);
    if (failure)
        g_propagate_error(error, failure);
    return finished;
}

/* Host keys */

/* Whether cloud-init may still replace the host keys. The module that does so runs in the stage
 * "init". */
static bool may_yet_renew_keys(GuestFiles *files)
{
    const char *text = status_file(files);
    if (!text && !CLOUD_INIT_RUN_FILE(files, "enabled") &&
        (!is_installed(files) || is_switched_off(files)))
        return false;

    g_autoptr(json_object) status = read_record(text);
    json_object *stage = json_member(status, "init", json_type_object);
    return !json_member(stage, "finished", json_type_double) &&
           !json_member(stage, "finished", json_type_int) &&
           !CLOUD_INIT_RUN_FILE(files, "result.json");
}

Observation *cloud_init_judge_key_renewal(GuestFiles *files, GError **error)
{
    if (!may_yet_renew_keys(files))
        return observation_new();

    g_set_error(error, REASON_ERROR, REASON_CLOUD_INIT_RUNNING,
                "cloud-init may yet replace them, and no SSH server greets so far. 'cloud-init "
                "status --long' in the guest tells how far it is.");
    return NULL;
}
