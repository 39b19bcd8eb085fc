/* Bringing a VM into being under an id that other clients may be after too.
 *
 * Proxmox reserves no ids, and a clone takes its id only inside its task. So a VM is ours if our
 * task succeeded. Where the task's end was not seen, a mark decides: until it is set up, a new VM's
 * description is a text that no other has. */
#include "terraform/providers/telmate/vm/operation.h"

#include <string.h>

#define MARK_PREFIX "Being created by guestip, attempt "

enum {
    ID_ATTEMPTS = 1000,
    ROUNDS_FOR_TASK_TO_START = 20, /* about 4 s */
};

static bool has_mark(const Guest *guest, const char *mark)
{
    return g_str_has_prefix(texts_get(guest->options, "description") ?: "", mark);
}

bool state_is_unconfirmed(const TfValue *state)
{
    return g_str_has_prefix(tf_get_string(state, "description") ?: "", MARK_PREFIX);
}

bool state_claims_another(const TfValue *state, const Guest *guest)
{
    g_autofree char *mark = g_strdup(tf_get_string(state, "description"));

    return state_is_unconfirmed(state) && !has_mark(guest, g_strstrip(mark));
}

static int64_t first_candidate(Job *job, GError **error)
{
    g_autoptr(json_object) next = NULL;

    if (!job_send(job, &(ProxmoxRequest){ .path = "/cluster/nextid" }, &next, error))
        return 0;

    const int64_t id = json_object_get_int64(next);

    if (id >= FIRST_VM_ID && id <= LAST_VM_ID)
        return id;
    job_fail(error, JOB_FAILED, "Proxmox's next free id is no VM id.");
    return 0;
}

/* 0 on failure. */
static int64_t choose_id(Job *job, GError **error)
{
    Cluster *cluster = job->cluster;
    const bool at_random = cluster->random_id_last != 0;
    const int64_t first = at_random ? cluster->random_id_first : first_candidate(job, error);
    const int64_t span = (at_random ? cluster->random_id_last : LAST_VM_ID) - first + 1;
    const int64_t offset = at_random ? g_random_int_range(0, (int32_t)span) : 0;
    unsigned asked = 0;

    if (!first)
        return 0;
    for (int64_t i = 0; i < span && asked < ID_ATTEMPTS; i++) {
        const int64_t id = first + (offset + i) % span;
        bool is_free;

        if (!cluster_reserve_id(cluster, id))
            continue;
        if (!guest_id_is_free(job, id, &is_free, error))
            return 0;
        if (is_free)
            return id;
        asked++;
    }
    job_fail(error, JOB_FAILED, "Found no free VM id from %" G_GINT64_FORMAT " on.", first);
    return 0;
}

static bool create_from_nothing(Life *life, const Spec *wanted, const char *mark, GError **error)
{
    g_autoptr(Spec) changes = spec_changes(NULL, wanted);
    g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = proxmox_path("nodes", life->guest->node, "qemu", NULL);
    const char *pool = spec_text(spec_option(wanted, OPTION_POOL), WHOLE);
    bool allocates;

    g_tree_remove(changes->options, "description");
    /* It is set afterwards, once every device that it may name exists. */
    g_tree_remove(changes->options, "boot");
    print_changes(wanted, changes, NULL, true, parameters, &allocates);

    const NumberText id = number_text(life->guest->id);
    const char *const more[] = { "vmid", id.text, "description", mark, "pool", pool, NULL };

    for (size_t i = 0; i < G_N_ELEMENTS(more); i++)
        g_ptr_array_add(parameters, g_strdup(more[i]));

    const ProxmoxRequest request = { "POST", path,
                                     .parameters = (const char *const *)parameters->pdata };

    return job_run(&life->job, &request, TASK_STOPPABLE, error);
}

static bool clone_to(Life *life, const Spec *wanted, Guest *source, const char *node,
                     const char *mark, GError **error)
{
    const CloneSource *settings = &life->policy.source;
    const NumberText id = number_text(life->guest->id);
    const bool stays = g_str_equal(node, source->node);

    g_free(life->guest->node);
    life->guest->node = g_strdup(node);
    return guest_run_once(source, "POST", "clone",
                          PARAMETERS("newid", id.text, "description", mark, "full",
                                     settings->full ? "1" : "0", "name",
                                     spec_text(spec_option(wanted, "name"), WHOLE), "pool",
                                     spec_text(spec_option(wanted, OPTION_POOL), WHOLE), "target",
                                     stays ? NULL : node),
                          TASK_STOPPABLE, error);
}

/* Proxmox clones to another node only within shared storage. Other clones migrate afterwards. */
static bool create_by_cloning(Life *life, const Spec *wanted, Guest *source, const char *mark,
                              GError **error)
{
    if (clone_to(life, wanted, source, life->policy.node, mark, error))
        return true;
    if (!strstr((*error)->message, "local storage") && !strstr((*error)->message, "non-shared"))
        return false;
    if (!life->policy.source.full || g_str_equal(source->node, life->policy.node))
        return false;
    g_clear_error(error);
    return clone_to(life, wanted, source, source->node, mark, error);
}

typedef enum {
    OWNER_NOBODY,
    OWNER_US,
    OWNER_ANOTHER,
    OWNER_UNKNOWN,
} Owner;

static Owner find_owner(Life *life, const char *mark)
{
    unsigned round = 0;

    do {
        g_autoptr(GError) failure = NULL;

        if (guest_read(life->guest, &failure) && !texts_get(life->guest->options, "lock"))
            return has_mark(life->guest, mark) ? OWNER_US : OWNER_ANOTHER;
        /* Until then it can be missing, or seem hidden by appearing between two requests. */
        if (round < ROUNDS_FOR_TASK_TO_START)
            continue;
        if (g_error_matches(failure, JOB_ERROR, JOB_MISSING))
            return OWNER_NOBODY;
        if (g_error_matches(failure, JOB_ERROR, JOB_DENIED))
            break;
    } while (job_pause(&life->job, &round, NULL));
    return OWNER_UNKNOWN;
}

static void record(Life *life)
{
    life->dialect->set_identity(life->job.call->state, life->guest);
    tf_keep_state(life->job.call);
}

/* Turns a failure in doubt into a success or a plain failure, where that can be told. */
static bool settle_doubt(Life *life, const char *mark, GError **error)
{
    switch (find_owner(life, mark)) {
    case OWNER_US:
        g_clear_error(error);
        return true;
    case OWNER_ANOTHER:
        (*error)->code = JOB_EXISTS;
        return false;
    case OWNER_NOBODY:
        (*error)->code = JOB_FAILED;
        return false;
    default:
        record(life);
        tf_set_string(life->job.call->state, "description", mark);
        g_prefix_error(error,
                       "Cannot tell whether VM %" G_GINT64_FORMAT " was made. It is in the state, "
                       "and the next run replaces it if it is ours. ",
                       life->guest->id);
        return false;
    }
}

static bool attempt(Life *life, const Spec *wanted, Guest *source, GError **error)
{
    g_autofree char *uuid = g_uuid_string_random();
    g_autofree char *mark = g_strconcat(MARK_PREFIX, uuid, NULL);

    if (source ? create_by_cloning(life, wanted, source, mark, error)
               : create_from_nothing(life, wanted, mark, error))
        return true;
    return g_error_matches(*error, JOB_ERROR, JOB_IN_DOUBT) && settle_doubt(life, mark, error);
}

static bool take_id(Life *life, GError **error)
{
    const int64_t id = life->policy.id ?: choose_id(&life->job, error);

    if (!id)
        return false;
    cluster_reserve_id(life->job.cluster, id);
    g_clear_pointer(&life->guest, server_vm_free);
    life->guest = server_vm_new(&life->job, id, life->policy.node);
    return true;
}

static void blame_birth(Life *life, const Spec *wanted, bool cloning, const GError *error)
{
    const Policy *policy = &life->policy;
    TfCall *call = life->job.call;

    if (g_error_matches(error, JOB_ERROR, JOB_EXISTS))
        tf_set_error_path(call, policy->id_path);
    else if (strstr(error->message, "hostname lookup") || strstr(error->message, "cluster node"))
        tf_set_error_path(call, policy->node_path);
    else if (cloning && !spec_blame(wanted, life->job.refused, error->message))
        tf_set_error_path(call, policy->source.path);
    else
        life_blame(life, wanted, error);
}

bool life_give_birth(Life *life, const Spec *wanted, Guest *source, GError **error)
{
    g_autoptr(GError) failure = NULL;
    unsigned round = 0;

    if (!take_id(life, error))
        return false;

    while (!attempt(life, wanted, source, &failure)) {
        if (g_error_matches(failure, JOB_ERROR, JOB_EXISTS) && !life->policy.id) {
            g_clear_error(&failure);
            if (!take_id(life, error))
                return false;
        } else if (!job_should_retry(&life->job, &round, &failure)) {
            blame_birth(life, wanted, source != NULL, failure);
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
    record(life);
    return true;
}
