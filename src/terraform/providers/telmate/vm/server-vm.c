/* Finding and reading a VM. */
#include "terraform/providers/telmate/vm/server-vm.h"

#include "hypervisors/proxmox/api/property.h"

#include <string.h>

Guest *server_vm_new(Job *job, int64_t id, const char *node)
{
    Guest *guest = g_new0(Guest, 1);

    *guest = (Guest){ job, id, g_strdup(node), .options = texts_new() };
    return guest;
}

void server_vm_free(Guest *guest)
{
    g_free(guest->node);
    g_tree_unref(guest->options);
    g_free(guest);
}

static char *guest_path(const Guest *guest, const char *suffix)
{
    g_autofree char *path =
        proxmox_path("nodes", guest->node, "qemu", number_text(guest->id).text, NULL);

    return g_strjoin("/", path, suffix, NULL);
}

json_object *guests_list(Job *job, GError **error)
{
    return job_list(job, "/cluster/resources", PARAMETERS("type", "vm"), error);
}

bool guest_id_is_free(Job *job, int64_t id, bool *is_free, GError **error)
{
    const NumberText number = number_text(id);
    const ProxmoxRequest request = { .path = "/cluster/nextid",
                                     .parameters = PARAMETERS("vmid", number.text) };
    g_autoptr(GError) failure = NULL;

    *is_free = job_send(job, &request, NULL, &failure);
    if (*is_free || g_error_matches(failure, JOB_ERROR, JOB_EXISTS))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool explain_absence(Guest *guest, GError **error)
{
    bool is_free;

    if (!guest_id_is_free(guest->job, guest->id, &is_free, error))
        return false;
    if (is_free)
        return job_fail(error, JOB_MISSING, "There is no VM %" G_GINT64_FORMAT ".", guest->id);
    return job_fail(error, JOB_DENIED,
                    "VM %" G_GINT64_FORMAT " exists, but is hidden from this user or token, which "
                    "needs the privilege VM.Audit on it.",
                    guest->id);
}

bool guest_find(Guest *guest, GError **error)
{
    g_autoptr(json_object) guests = guests_list(guest->job, error);

    if (!guests)
        return false;

    for (size_t i = 0; i < json_object_array_length(guests); i++) {
        json_object *entry = json_object_array_get_idx(guests, i);
        const char *node = json_member_string(entry, "node");

        if (json_member_int(entry, "vmid", 0) != guest->id || !node)
            continue;
        if (g_strcmp0(json_member_string(entry, "type"), "qemu") != 0) {
            return job_fail(error, JOB_MISSING, "%" G_GINT64_FORMAT " is a container, not a VM.",
                            guest->id);
        }
        g_free(guest->node);
        guest->node = g_strdup(node);
        texts_set(guest->options, OPTION_POOL, json_member_string(entry, "pool"));
        return true;
    }
    return explain_absence(guest, error);
}

bool guest_read_config(Guest *guest, GError **error)
{
    g_autofree char *path = guest_path(guest, "config");
    g_autoptr(json_object) config = job_get(guest->job, path, NULL, error);

    if (!config)
        return false;

    Texts *options = texts_new();

    FOR_EACH_NODE(node, guest->options)
    {
        const char *name = g_tree_node_key(node);

        if (name[0] == '@')
            texts_set(options, name, g_tree_node_value(node));
    }
    json_object_object_foreach(config, name, value)
    {
        if (name[0] != '@')
            texts_set(options, name, json_object_get_string(value));
    }
    texts_set(options, OPTION_TEMPLATE, texts_get(options, "template"));
    g_tree_unref(guest->options);
    guest->options = options;
    return true;
}

bool guest_read_status(Guest *guest, GError **error)
{
    g_autofree char *path = guest_path(guest, "status/current");
    g_autoptr(json_object) status = job_get(guest->job, path, NULL, error);

    if (!status)
        return false;

    const bool running = g_strcmp0(json_member_string(status, "status"), "running") == 0;

    texts_set(guest->options, OPTION_RUNNING, running ? "1" : "0");
    guest->ha_managed = json_member_int(json_member(status, "ha", json_type_object), "managed", 0);
    return true;
}

bool guest_read_ha(Guest *guest, GError **error)
{
    texts_set(guest->options, OPTION_HA, NULL);
    if (!guest->ha_managed)
        return true;

    g_autofree char *path =
        g_strdup_printf("/cluster/ha/resources/vm:%" G_GINT64_FORMAT, guest->id);
    g_autoptr(json_object) resource = job_get(guest->job, path, NULL, error);

    if (!resource)
        return false;

    const char *group = json_member_string(resource, "group");
    g_autofree char *text =
        g_strconcat("state=", json_member_string(resource, "state") ?: "started",
                    group ? ",group=" : NULL, group, NULL);

    texts_set(guest->options, OPTION_HA, text);
    return true;
}

/* A node says the same of a VM that has just migrated as of one that is gone, so only the cluster
 * is believed. */
bool guest_read(Guest *guest, GError **error)
{
    enum {
        ATTEMPTS = 10
    };

    for (unsigned round = 0; guest_find(guest, error);) {
        g_autoptr(GError) failure = NULL;

        if (guest_read_config(guest, &failure) && guest_read_status(guest, &failure))
            return true;

        const bool moved = g_error_matches(failure, JOB_ERROR, JOB_MISSING);

        if (!moved || round == ATTEMPTS) {
            return job_fail(error, moved ? JOB_FAILED : failure->code,
                            "Cannot read VM %" G_GINT64_FORMAT " on %s. %s", guest->id, guest->node,
                            failure->message);
        }
        if (!job_pause(guest->job, &round, error))
            return false;
    }
    return false;
}

Texts *guest_read_pending(Guest *guest, GError **error)
{
    g_autofree char *path = guest_path(guest, "pending");
    g_autoptr(json_object) entries = job_list(guest->job, path, NULL, error);

    if (!entries)
        return NULL;

    Texts *pending = texts_new();

    for (size_t i = 0; i < json_object_array_length(entries); i++) {
        json_object *entry = json_object_array_get_idx(entries, i);
        const char *name = json_member_string(entry, "key");

        if (name && (json_object_object_get_ex(entry, "pending", NULL) ||
                     json_member_int(entry, "delete", 0)))
            texts_set(pending, name, "");
    }
    return pending;
}

bool guest_is_running(const Guest *guest)
{
    return proxmox_boolean(texts_get(guest->options, OPTION_RUNNING), false);
}

bool guest_is_template(const Guest *guest)
{
    return proxmox_boolean(texts_get(guest->options, OPTION_TEMPLATE), false);
}

bool guest_has_agent(const Guest *guest)
{
    return proxmox_agent_is_enabled(texts_get(guest->options, "agent"));
}

bool guest_run_once(Guest *guest, const char *method, const char *suffix,
                    const char *const *parameters, TaskKind kind, GError **error)
{
    g_autofree char *path = guest_path(guest, suffix);

    return job_run(guest->job, &(ProxmoxRequest){ method, path, .parameters = parameters }, kind,
                   error);
}

bool guest_run(Guest *guest, const char *method, const char *suffix, const char *const *parameters,
               TaskKind kind, GError **error)
{
    g_autoptr(GError) failure = NULL;
    unsigned round = 0;

    do {
        if (guest_run_once(guest, method, suffix, parameters, kind, &failure))
            return true;
    } while (job_should_retry(guest->job, &round, &failure));

    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
