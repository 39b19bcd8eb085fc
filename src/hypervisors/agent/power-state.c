/* Whether cloud-init is about to reboot the guest. */
#include "hypervisors/agent/power-state.h"

#include "util/json-input.h"

#include <string.h>

/* For how long after its delay the reboot is still expected. If the guest is up after that, the
 * reboot is taken to have been called off. If the module's `condition` is a command, we cannot know
 * whether it said no, so we wait only briefly. */
enum {
    CERTAIN_GRACE_S = 120,
    DOUBTFUL_GRACE_S = 15
};

/* What the configuration's power_state section asks for. */
typedef struct {
    bool is_configured;
    bool depends_on_command;
    double delay_minutes;
} PowerChange;

/* Reads a delay in minutes, which is written as "now", "+5" or 5. */
static double read_delay(const char *text)
{
    return text ? MAX(g_ascii_strtod(text + strspn(text, " '\""), NULL), 0) : 0;
}

/* The configuration can hold secrets, so no error may quote it. */
static PowerChange change_from_json(const char *text)
{
    g_autoptr(json_object) configuration = json_read(text, strlen(text), NULL);
    json_object *settings = json_member(configuration, "power_state", json_type_object);
    json_object *condition = NULL;
    json_object *delay = NULL;

    json_object_object_get_ex(settings, "condition", &condition);
    json_object_object_get_ex(settings, "delay", &delay);
    const bool is_fixed = !condition || json_object_is_type(condition, json_type_boolean);
    const bool is_never = condition && is_fixed && !json_object_get_boolean(condition);
    return (PowerChange){ json_member_string(settings, "mode") && !is_never, !is_fixed,
                          read_delay(json_object_get_string(delay)) };
}

static const char *yaml_value(const char *block, const char *key)
{
    g_autofree char *label = g_strconcat(" ", key, ":", NULL);
    const char *line = strstr(block, label);
    return line ? line + strlen(label) + strspn(line + strlen(label), " ") : NULL;
}

/* cloud-init writes this file itself, always in block style, so no YAML parser is needed. */
static PowerChange change_from_yaml(const char *text)
{
    const char *start = text ? strstr(text, "\npower_state:\n") : NULL;
    if (!start)
        return (PowerChange){ 0 };

    const char *end = strchr(start + 1, '\n');
    while (end && end[1] == ' ')
        end = strchr(end + 1, '\n');

    g_autofree char *block = end ? g_strndup(start, end - start) : g_strdup(start);
    const char *condition = yaml_value(block, "condition");
    const bool is_never = condition && g_str_has_prefix(condition, "false");
    return (PowerChange){ yaml_value(block, "mode") && !is_never,
                          condition && !g_str_has_prefix(condition, "true"),
                          read_delay(yaml_value(block, "delay")) };
}

static PowerChange read_change(GuestFiles *files)
{
    const char *combined = CLOUD_INIT_RUN_FILE(files, "combined-cloud-config.json");
    if (combined)
        return change_from_json(combined);

    /* Versions before 23.3 write no merged configuration. Their user data and vendor data can be
     * read, but a power_state in the image's own settings goes unseen. */
    const PowerChange change =
        change_from_yaml(guest_file(files, "/var/lib/cloud/instance/cloud-config.txt"));
    if (change.is_configured)
        return change;
    return change_from_yaml(guest_file(files, "/var/lib/cloud/instance/vendor-cloud-config.txt"));
}

static double number_after(const char *text, const char *label)
{
    const char *place = text ? strstr(text, label) : NULL;
    return place ? g_ascii_strtod(place + strlen(label), NULL) : 0;
}

bool power_change_is_due(GuestFiles *files, double seen_for)
{
    /* The module acts once for each instance, and leaves a file with "PID: TIME". That file is
     * checked first, so that later boots never read the configuration, which can hold secrets. */
    const double ran_at = number_after(
        guest_file(files, "/var/lib/cloud/instance/sem/config_power_state_change"), ":");
    const double booted_at =
        ran_at > 0 ? number_after(guest_file(files, "/proc/stat"), "\nbtime") : 0;
    if (ran_at < booted_at)
        return false;

    const PowerChange change = read_change(files);
    if (!change.is_configured)
        return false;

    const double uptime = booted_at > 0 ? number_after(guest_file(files, "/proc/uptime"), "") : 0;
    const double age = uptime > 0 ? booted_at + uptime - ran_at : seen_for;
    const bool is_certain = uptime > 0 && !change.depends_on_command;
    return age < change.delay_minutes * 60 + (is_certain ? CERTAIN_GRACE_S : DOUBTFUL_GRACE_S);
}
