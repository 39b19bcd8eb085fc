/* Making changes to a VM that exists, restarting it only if Proxmox cannot make them live. */
#include "terraform/providers/telmate/vm/drives.h"
#include "terraform/providers/telmate/vm/operation.h"

#include "hypervisors/proxmox/api/property.h"

#include <string.h>

typedef struct {
    Life *life;
    Guest *guest;
    const Spec *wanted;
    const Spec *changes;
    bool cloud_init_changed; /* in a way that the guest sees only at its next start */
} Update;

static bool stop_for(Update *update, const char *purpose, GError **error)
{
    const Policy *policy = &update->life->policy;

    if (!guest_is_running(update->guest))
        return true;
    if (policy->may_restart)
        return life_shut_down(update->life, policy->restart, error);
    return tf_error(update->life->job.call, policy->restart_path, "The VM must be restarted",
                    "Proxmox cannot %s while the VM runs, and %s forbids stopping it.", purpose,
                    policy->restart_path);
}

/* The running VM has refused the change, which stays pending: a restart makes it. */
static bool is_hotplug_failure(const GError *error)
{
    return strstr(error->message, "hotplug problem") != NULL;
}

/* A POST that fails can have made some of its changes, so each attempt starts from what is. */
static bool write_options(Update *update, const Spec *changes, GError **error)
{
    Guest *guest = update->guest;
    unsigned round = 0;

    while (true) {
        g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GError) failure = NULL;
        bool allocates;

        print_changes(update->wanted, changes, guest->options, update->life->is_new, parameters,
                      &allocates);
        if (parameters->len == 0)
            return true;
        g_ptr_array_add(parameters, NULL);

        if (guest_run_once(guest, allocates ? "POST" : "PUT", "config",
                           (const char *const *)parameters->pdata, TASK_FINISHES, &failure) ||
            is_hotplug_failure(failure))
            return guest_read_config(guest, error);
        if (!job_should_retry(guest->job, &round, &failure)) {
            life_blame(update->life, changes, failure);
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (!guest_read_config(guest, error))
            return false;
    }
}

static bool any_pending(Update *update, const Spec *changes, bool *found, GError **error)
{
    *found = false;
    if (!guest_is_running(update->guest) || spec_is_empty(changes))
        return true;

    g_autoptr(Texts) pending = guest_read_pending(update->guest, error);

    FOR_EACH_NODE(node, pending)
    *found |= spec_option(changes, g_tree_node_key(node)) != NULL;
    return pending != NULL;
}

static Spec *find_drives_in_the_way(const Update *update)
{
    const Texts *options = update->guest->options;
    const char *cloud_init = drive_find_cloud_init(options);
    Spec *removals = spec_new();

    FOR_EACH_NODE(node, update->changes->options)
    {
        const SpecOption *change = g_tree_node_value(node);

        if (!option_is_drive(change->name))
            continue;

        const bool enrols = !update->life->is_new && drive_changes_keys(change, options);

        if (enrols || drive_is_in_the_way(change, options))
            spec_add_option(removals, change->name, change->path)->removed = true;
        if (cloud_init && !g_str_equal(cloud_init, change->name) &&
            g_strcmp0(spec_text(change, DRIVE_KIND), KIND_CLOUD_INIT) == 0)
            spec_add_option(removals, cloud_init, change->path)->removed = true;
    }
    return removals;
}

static bool clear_slots(Update *update, GError **error)
{
    g_autoptr(Spec) removals = find_drives_in_the_way(update);

    if (spec_is_empty(removals))
        return true;
    return stop_for(update, "exchange a drive", error) && write_options(update, removals, error);
}

/* Before their properties change: that can be pending, and would then bring the old size back. */
static bool move_and_grow_disks(Update *update, GError **error)
{
    FOR_EACH_NODE(node, update->changes->options)
    {
        const SpecOption *change = g_tree_node_value(node);

        if (!option_is_slot(change->name) && drive_will_move(change, update->guest->options) &&
            !stop_for(update, "move an EFI disk or a TPM's state", error))
            return false;
        if (!drive_move(update->guest, change, error) || !drive_grow(update->guest, change, error))
            return false;
    }
    return true;
}

static bool grow_new_disks(Update *update, GError **error)
{
    FOR_EACH_NODE(node, update->changes->options)
    {
        if (!drive_grow(update->guest, g_tree_node_value(node), error))
            return false;
    }
    return true;
}

static bool changes_cloud_init(const Update *update)
{
    const Texts *options = update->guest->options;
    g_autoptr(Spec) relevant = spec_changes(NULL, update->changes);
    g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(g_free);
    bool allocates;

    FOR_EACH_NODE(node, update->changes->options)
    {
        const SpecOption *change = g_tree_node_value(node);

        if (!option_is_cloud_init(change->name) || g_str_equal(change->name, "sshkeys"))
            g_tree_remove(relevant->options, change->name);
        else if (change->removed)
            spec_add_option(relevant, change->name, NULL)->removed = true;
    }
    print_changes(update->wanted, relevant, options, false, parameters, &allocates);
    return parameters->len > 0 && drive_find_cloud_init(options);
}

static bool stop_if_needed(Update *update, GError **error)
{
    bool pending;

    if (!any_pending(update, update->changes, &pending, error))
        return false;
    if (!guest_is_running(update->guest) || (!pending && !update->cloud_init_changed))
        return true;
    if (update->life->policy.may_restart)
        return life_shut_down(update->life, update->life->policy.restart, error);
    update->life->restart_pending = true;
    return true;
}

static bool set_pool(Update *update, GError **error)
{
    const SpecOption *pool = spec_option(update->changes, OPTION_POOL);

    return !pool || guest_set_pool(update->guest, spec_text(pool, WHOLE), error) ||
           tf_set_error_path(update->life->job.call, pool->path);
}

static bool set_ha(Update *update, GError **error)
{
    const SpecOption *change = spec_option(update->changes, OPTION_HA);
    const SpecOption *ha = spec_option(update->wanted, OPTION_HA);

    return !change ||
           guest_set_ha(update->guest, spec_text(ha, "state"), spec_text(ha, "group"), error) ||
           tf_set_error_path(update->life->job.call, change->path);
}

static bool wants(const Spec *spec, const char *option, bool fallback)
{
    return proxmox_boolean(spec_text(spec_option(spec, option), WHOLE), fallback);
}

static bool change_settings(Update *update, GError **error)
{
    if (!clear_slots(update, error) || !move_and_grow_disks(update, error))
        return false;
    update->cloud_init_changed = changes_cloud_init(update);
    return write_options(update, update->changes, error) && set_pool(update, error) &&
           stop_if_needed(update, error) && grow_new_disks(update, error);
}

bool life_apply(Life *life, const Spec *wanted, const Spec *changes, GError **error)
{
    Update update = { life, life->guest, wanted, .changes = changes };
    const bool was_running = guest_is_running(life->guest);
    const bool is_template = guest_is_template(life->guest);
    const bool to_run = !is_template && wants(wanted, OPTION_RUNNING, was_running || life->is_new);

    if (!drives_check(life->job.call, changes, life->guest->options))
        return false;
    if (!to_run && !life_shut_down(life, life->policy.shutdown, error))
        return false;

    if (!change_settings(&update, error)) {
        /* A change that failed is no reason to leave a service down. */
        if (was_running && to_run && !guest_is_running(life->guest)) {
            life->job = job_aftermath(&life->job);
            guest_start(life->guest, NULL);
        }
        return false;
    }
    if (to_run && !guest_is_running(life->guest) && !life_start(life, error))
        return life_blame(life, wanted, *error);
    return set_ha(&update, error);
}
