/* What is done to a VM outside its configuration: power, node, pool and high availability. */
#include "terraform/providers/telmate/vm/server-vm.h"

/* Under high availability a task only files a request, and the manager acts on it later. */
static bool await_power(Guest *guest, bool running, GError **error)
{
    unsigned round = 0;

    while (guest_read_status(guest, error)) {
        if (guest_is_running(guest) == running || !guest->ha_managed)
            return true;
        if (!job_pause(guest->job, &round, error))
            return false;
    }
    return false;
}

bool guest_start(Guest *guest, GError **error)
{
    return guest_run(guest, "POST", "status/start", NULL, TASK_FINISHES, error) &&
           await_power(guest, true, error);
}

bool guest_stop(Guest *guest, int64_t grace_seconds, GError **error)
{
    const NumberText grace = number_text(grace_seconds);
    const bool asked =
        grace_seconds > 0
            ? guest_run(guest, "POST", "status/shutdown",
                        PARAMETERS("timeout", grace.text, "forceStop", "1"), TASK_STOPPABLE, error)
            : guest_run(guest, "POST", "status/stop", NULL, TASK_FINISHES, error);

    return asked && await_power(guest, false, error);
}

bool guest_migrate(Guest *guest, const char *node, GError **error)
{
    const char *online = guest_is_running(guest) ? "1" : NULL;
    unsigned round = 0;

    if (!guest_run(guest, "POST", "migrate",
                   PARAMETERS("target", node, "online", online, "with-local-disks", "1"),
                   TASK_STOPPABLE, error))
        return false;

    while (guest_read(guest, error)) {
        if (g_str_equal(guest->node, node) && !texts_get(guest->options, "lock"))
            return true;
        if (!job_pause(guest->job, &round, error))
            return false;
    }
    return false;
}

static bool edit_pool(Guest *guest, const char *pool, bool leave, GError **error)
{
    g_autofree char *path = proxmox_path("pools", pool, NULL);
    const NumberText id = number_text(guest->id);
    const char *const *parameters = PARAMETERS("vms", id.text, "delete", leave ? "1" : NULL);

    if (!job_send(guest->job, &(ProxmoxRequest){ "PUT", path, .parameters = parameters }, NULL,
                  error))
        return false;
    texts_set(guest->options, OPTION_POOL, leave ? NULL : pool);
    return true;
}

bool guest_set_pool(Guest *guest, const char *pool, GError **error)
{
    g_autofree char *old = g_strdup(texts_get(guest->options, OPTION_POOL));

    if (g_strcmp0(old, pool) == 0)
        return true;
    if (old && !edit_pool(guest, old, true, error))
        return false;
    if (!pool || edit_pool(guest, pool, false, error))
        return true;
    /* A pool can be what grants access to the VM, so it is not left without one. */
    if (old)
        edit_pool(guest, old, false, NULL);
    return false;
}

bool guest_set_ha(Guest *guest, const char *state, const char *group, GError **error)
{
    g_autofree char *sid = g_strdup_printf("vm:%" G_GINT64_FORMAT, guest->id);
    g_autofree char *path = g_strconcat("/cluster/ha/resources/", sid, NULL);
    g_autofree char *old_group = option_get(guest->options, OPTION_HA, "group");
    const ProxmoxRequest add = { "POST", "/cluster/ha/resources",
                                 .parameters =
                                     PARAMETERS("sid", sid, "state", state, "group", group) };
    const ProxmoxRequest edit = { "PUT", path,
                                  .parameters = PARAMETERS("state", state, "group", group, "delete",
                                                           old_group && !group ? "group" : NULL) };
    const ProxmoxRequest drop = { "DELETE", .path = path };

    if (!state && !guest->ha_managed)
        return true;

    const ProxmoxRequest *request = !state ? &drop : guest->ha_managed ? &edit : &add;

    if (!job_send(guest->job, request, NULL, error))
        return false;
    guest->ha_managed = state != NULL;
    return true;
}
