/* Whether cloud-init's last stage was ended halfway. */
#include "hypervisors/agent/interruption.h"

#include <string.h>

/* Whether an item of the list matches the pattern. Items are compared as text, since cloud-init has
 * several spellings and shapes for one. */
static bool has_item_like(json_object *list, const char *pattern)
{
    for (size_t i = 0; list && i < json_object_array_length(list); i++) {
        const char *item = json_object_get_string(json_object_array_get_idx(list, i));
        if (item && g_pattern_match_simple(pattern, item))
            return true;
    }
    return false;
}

static bool reboots_for_packages(GuestFiles *files, json_object *configuration)
{
    return (json_member_int(configuration, "package_reboot_if_required", false) ||
            json_member_int(configuration, "apt_reboot_if_required", false)) &&
           (guest_file(files, "/var/run/reboot-required") ||
            guest_file(files, "/run/reboot-needed"));
}

/* Whether a complete run would have left the file boot-finished. The instance's id is read to make
 * sure that cloud-init's folder is the usual one, and has not been cleaned. */
static bool would_write_boot_finished(GuestFiles *files, json_object *configuration)
{
    json_object *modules = json_member(configuration, "cloud_final_modules", json_type_array);
    return has_item_like(modules, "*final?message*") &&
           guest_file(files, "/var/lib/cloud/data/instance-id");
}

bool cloud_init_was_interrupted(GuestFiles *files, json_object *errors)
{
    /* Versions before 25.1 record the signal that stopped them in this way. Later ones may record
     * nothing. */
    if (has_item_like(errors, "sys.exit(1) called"))
        return true;

    /* The first stage removes this file, and the final_message module writes it after all the work.
     * It is checked first, so that in most guests we never read the configuration, which can hold
     * secrets. */
    if (guest_file(files, "/var/lib/cloud/instance/boot-finished"))
        return false;

    const char *text = CLOUD_INIT_RUN_FILE(files, "combined-cloud-config.json");
    g_autoptr(json_object) configuration = text ? json_read(text, strlen(text), NULL) : NULL;
    return would_write_boot_finished(files, configuration) ||
           reboots_for_packages(files, configuration);
}
