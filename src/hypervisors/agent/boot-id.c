/* The id that a Linux guest makes anew at each boot. */
#include "hypervisors/agent/boot-id.h"

#include "util/reason.h"

const char *guest_boot_id(GuestFiles *files)
{
    return guest_file(files, "/proc/sys/kernel/random/boot_id");
}

Observation *boot_id_from_files(GuestFiles *files, GError **error)
{
    const char *id = guest_boot_id(files);
    if (!id || !*id) {
        g_set_error(error, REASON_ERROR, REASON_UNSUPPORTED, "The guest has no boot id.");
        return NULL;
    }

    Observation *observation = observation_new();
    observation->boot_id = g_strstrip(g_strdup(id));
    return observation;
}
