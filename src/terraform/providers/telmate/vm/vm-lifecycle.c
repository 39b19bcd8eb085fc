/* Creating, reading, updating and deleting a VM. */
#include "terraform/providers/telmate/vm/drives.h"
#include "terraform/providers/telmate/vm/operation.h"

enum {
    /* Without an agent only the power button asks a guest to shut down, and many ignore it. */
    POWER_BUTTON_SECONDS = 60,
    FORCED_STOP_SECONDS = 60,
};

Life *life_new(TfCall *call)
{
    Life *life = g_new0(Life, 1);

    life->job = job_begin(call);
    life->dialect = call->resource->data;
    life->policy_source = tf_value_copy(call->state);
    life->policy = life->dialect->policy(life->policy_source, NULL);
    return life;
}

void life_free(Life *life)
{
    g_clear_pointer(&life->guest, server_vm_free);
    tf_value_free(life->policy_source);
    g_free(life);
}

int64_t vm_id_parse(const char *text)
{
    gint64 id = 0;

    g_ascii_string_to_signed(text ?: "", 10, FIRST_VM_ID, LAST_VM_ID, &id, NULL);
    return id;
}

Spec *vm_describe(TfCall *call, const TfValue *value, const Texts *options)
{
    const Dialect *dialect = call->resource->data;
    const Mapping mapping = { call, spec_new(), options };

    stored_describe(&mapping, call->resource->attributes, value, NULL, NULL);
    dialect->describe(&mapping, value);
    return mapping.spec;
}

bool life_blame(Life *life, const Spec *changes, const GError *error)
{
    const char *path = error ? spec_blame(changes, life->job.refused, error->message) : NULL;

    return path && tf_set_error_path(life->job.call, tf_path(life->job.call, "%s", path));
}

/* A step with a limit of its own does not use up that of the whole. */
static Job enter_step(Life *life, TimeLimit limit)
{
    Job outer = life->job;

    job_limit(&life->job, limit);
    if (limit.seconds > 0)
        outer.deadline = 0;
    return outer;
}

static bool leave_step(Life *life, const Job *outer, bool succeeded)
{
    if (outer->deadline == 0)
        job_limit(&life->job, outer->limit);
    return succeeded;
}

bool life_start(Life *life, GError **error)
{
    life->started = true;
    return guest_start(life->guest, error);
}

bool life_shut_down(Life *life, TimeLimit grace, GError **error)
{
    if (!guest_is_running(life->guest))
        return true;
    if (!guest_has_agent(life->guest))
        grace.seconds = MIN(grace.seconds, POWER_BUTTON_SECONDS);

    const TimeLimit limit = { grace.seconds + FORCED_STOP_SECONDS, grace.attribute };
    const Job outer = enter_step(life, grace.seconds > 0 ? limit : (TimeLimit){ 0 });

    return leave_step(life, &outer, guest_stop(life->guest, grace.seconds, error));
}

bool life_restart(Life *life, GError **error)
{
    return life_shut_down(life, life->policy.restart, error) && life_start(life, error);
}

static bool move_to_node(Life *life, GError **error)
{
    if (!life->policy.node || g_str_equal(life->guest->node, life->policy.node))
        return true;
    if (!guest_migrate(life->guest, life->policy.node, error))
        return tf_set_error_path(life->job.call, life->policy.node_path);
    life->dialect->set_identity(life->job.call->state, life->guest);
    return true;
}

static void note_uuid(Life *life)
{
    g_autofree char *uuid = option_get(life->guest->options, "smbios1", "uuid");

    tf_set_string(life->job.call->state, "smbios_uuid", uuid);
}

/* Proxmox gives the id of a deleted VM to the next new one. Only the user can tell that from a VM
 * whose UUID was changed, so it is neither touched nor forgotten. */
static bool require_same_vm(const TfValue *state, const Guest *guest, GError **error)
{
    const char *known = tf_get_nonempty(state, "smbios_uuid");
    g_autofree char *uuid = option_get(guest->options, "smbios1", "uuid");

    if (!known || !uuid || g_ascii_strcasecmp(known, uuid) == 0)
        return true;
    return job_fail(error, JOB_FAILED,
                    "VM %" G_GINT64_FORMAT " is not the one in the state, and is left alone: its "
                    "SMBIOS UUID is %s, not %s. Forget the old one with \"state rm\". If this is "
                    "the same VM, then import it.",
                    guest->id, uuid, known);
}

static bool store(Life *life, GError **error)
{
    TfCall *call = life->job.call;

    if (!guest_read_ha(life->guest, error))
        return false;

    const Mapping mapping = { call, .options = life->guest->options };

    life->dialect->set_identity(call->state, life->guest);
    note_uuid(life);
    stored_read(&mapping, call->resource->attributes, call->state, NULL);
    life->dialect->read(&mapping, call->state);
    return true;
}

/* Sets life->guest if there is a VM to take over. */
static bool adopt(Life *life, GError **error)
{
    g_autoptr(Guest) guest = server_vm_new(&life->job, life->policy.id, NULL);
    g_autoptr(GError) failure = NULL;

    if (!life->policy.adopts || !life->policy.id)
        return true;
    if (!guest_read(guest, &failure)) {
        if (g_error_matches(failure, JOB_ERROR, JOB_MISSING))
            return true;
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    life->guest = g_steal_pointer(&guest);
    return guest_read_ha(life->guest, error) && life_shut_down(life, (TimeLimit){ 0 }, error);
}

/* origin is what the VM starts from, or NULL. */
static Spec *describe_new(Life *life, const Guest *origin)
{
    TfCall *call = life->job.call;

    return vm_describe(call, call->state, origin ? origin->options : NULL);
}

static bool bring_into_being(Life *life, Guest **source, GError **error)
{
    TfCall *call = life->job.call;
    const CloneSource *settings = &life->policy.source;

    if (settings->id || settings->name) {
        *source = source_find(&life->job, &life->policy, error);
        if (!*source)
            return tf_set_error_path(call, settings->path);
    }

    g_autoptr(Spec) wanted = describe_new(life, *source);

    if (tf_failed(call) || (*source && !drives_check(call, wanted, (*source)->options)))
        return false;
    return life_give_birth(life, wanted, *source, error) && guest_read(life->guest, error);
}

static bool create(Life *life, GError **error)
{
    TfCall *call = life->job.call;
    g_autoptr(Guest) source = NULL;

    life->is_new = true;
    job_limit(&life->job, life->policy.create);
    if (!adopt(life, error) || (!life->guest && !bring_into_being(life, &source, error)))
        return false;
    note_uuid(life);
    if (!move_to_node(life, error))
        return false;

    g_autoptr(Spec) wanted = describe_new(life, source);
    g_autoptr(Spec) changes = spec_changes(NULL, wanted);

    spec_add_removals(changes, wanted, life->guest->options);
    if (!life_apply(life, wanted, changes, error) || !guest_read_config(life->guest, error) ||
        !store(life, error))
        return false;
    /* A VM that is taken over enters the state only now. If it were there after a failure, the
     * next run would destroy it. */
    tf_keep_state(call);
    return true;
}

static bool update(Life *life, GError **error)
{
    TfCall *call = life->job.call;

    job_limit(&life->job, life->policy.update);
    life->guest = server_vm_new(&life->job, life->dialect->id(call->prior), NULL);
    if (!guest_read(life->guest, error) || !require_same_vm(call->prior, life->guest, error))
        return false;
    if (!guest_read_ha(life->guest, error))
        return false;
    life->policy = life->dialect->policy(life->policy_source, life->guest->node);

    g_autoptr(Spec) before = vm_describe(call, call->prior, life->guest->options);
    g_autoptr(Spec) wanted = vm_describe(call, call->state, life->guest->options);
    g_autoptr(Spec) changes = spec_changes(before, wanted);

    /* A failure leaves the prior state, from which the next refresh reads what was done. */
    return !tf_failed(call) && move_to_node(life, error) &&
           life_apply(life, wanted, changes, error) && guest_read_config(life->guest, error) &&
           store(life, error);
}

static bool in_turn(bool (*work)(Life *, GError **), Life *life, GError **error)
{
    cluster_begin_turn(life->job.cluster);
    const bool succeeded = work(life, error);
    cluster_end_turn(life->job.cluster);
    return succeeded;
}

bool life_create(Life *life, GError **error)
{
    return in_turn(create, life, error);
}

bool life_update(Life *life, GError **error)
{
    return in_turn(update, life, error);
}

/* Leaves life->guest NULL if the state's VM does not exist. */
static bool find_own(Life *life, GError **error)
{
    const TfValue *state = life->job.call->state;
    g_autoptr(Guest) guest = server_vm_new(&life->job, life->dialect->id(state), NULL);
    g_autoptr(GError) failure = NULL;
    unsigned round = 0;

    if (!guest->id) {
        return job_fail(error, JOB_FAILED, "The state's id \"%s\" names no VM.",
                        tf_get_string(state, "id") ?: "");
    }
    while (guest_read(guest, &failure)) {
        /* One that is still being made does not show whose it is. */
        if (!state_is_unconfirmed(state) || !texts_get(guest->options, "lock")) {
            if (state_claims_another(state, guest))
                return true;
            life->guest = g_steal_pointer(&guest);
            return require_same_vm(state, life->guest, error);
        }
        if (!job_pause(&life->job, &round, error))
            return false;
    }
    if (g_error_matches(failure, JOB_ERROR, JOB_MISSING))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool life_refresh(Life *life, GError **error)
{
    job_limit(&life->job, life->policy.read);
    if (!find_own(life, error))
        return false;
    if (life->guest)
        return store(life, error);
    tf_gone(life->job.call);
    return true;
}

static bool delete (Life *life, GError **error)
{
    job_limit(&life->job, life->policy.delete);
    if (!find_own(life, error))
        return false;
    if (!life->guest)
        return true;
    /* Proxmox would refuse too, but only after the VM had been stopped. */
    if (g_strcmp0(texts_get(life->guest->options, "protection"), "1") == 0) {
        return job_fail(error, JOB_FAILED,
                        "VM %" G_GINT64_FORMAT " is protected. Apply protection = false first.",
                        life->guest->id);
    }

    return life_shut_down(life, (TimeLimit){ 0 }, error) &&
           guest_run(life->guest, "DELETE", NULL,
                     PARAMETERS("purge", "1", "destroy-unreferenced-disks", "0"), TASK_FINISHES,
                     error);
}

bool vm_delete(TfCall *call, GError **error)
{
    g_autoptr(Life) life = life_new(call);

    return in_turn(delete, life, error);
}

/* A VM that may have been taken over stays. */
bool vm_roll_back(TfCall *call, GError **error)
{
    g_autoptr(Life) life = life_new(call);

    return (life->policy.adopts && life->policy.id) || delete (life, error);
}
