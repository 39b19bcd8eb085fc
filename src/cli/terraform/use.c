/* `guestip terraform use`: checks the whole project, and only then changes it, in one go. */
#include "cli/terraform/use.h"

#include "cli/exit-status.h"
#include "cli/print.h"
#include "cli/process.h"
#include "cli/terraform/cli-config.h"
#include "cli/terraform/override.h"
#include "cli/terraform/provider-program.h"
#include "cli/terraform/schema-check.h"
#include "cli/terraform/state-file.h"

#include <stdlib.h>

static const char advice[] =
    "\n"
    "Commit terraform.d and " LOCK_FILE " together. Whoever clones the project then needs\n"
    "Linux, guestip, no plugin cache, and one `init`, run in this folder and not with -chdir.\n"
    "To go back: guestip terraform use --undo\n";

/* What is to be done about one peer. */
typedef struct {
    const UpstreamProvider *peer;
    GPtrArray *slots; /* one for each registry */
    char *version;    /* ours takes this number; NULL if the peer is not to be replaced */
} Swap;

typedef struct {
    Problems problems;
    LockFile *lock;
    GPtrArray *states; /* NULL until the project is checked */
    Swap swaps[N_PEERS];
} Job;

static void job_init(Job *job)
{
    job->lock = lock_file_load(&job->problems);
    for (size_t i = 0; i < N_PEERS; i++) {
        Swap *swap = &job->swaps[i];
        swap->peer = &peers[i];
        swap->slots = g_ptr_array_new_with_free_func((GDestroyNotify)slot_free);
        for (size_t j = 0; j < N_REGISTRIES; j++)
            g_ptr_array_add(swap->slots, slot_new(swap->peer, registries[j]));
    }
}

static void job_clear(Job *job)
{
    lock_file_free(job->lock);
    g_clear_pointer(&job->states, g_ptr_array_unref);
    for (size_t i = 0; i < N_PEERS; i++) {
        g_ptr_array_unref(job->swaps[i].slots);
        g_free(job->swaps[i].version);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

/* The lock file's entry for the peer, under either registry; or NULL. */
static const Node *find_locked(const Job *job, const Swap *swap)
{
    for (size_t i = 0; i < swap->slots->len; i++) {
        const Slot *slot = swap->slots->pdata[i];
        const Node *entry = lock_file_find(job->lock, slot->address);
        if (entry)
            return entry;
    }
    return NULL;
}

static void check_slots(Job *job, const Swap *swap)
{
    const unsigned n_before = job->problems.n_refusals;
    for (size_t i = 0; i < swap->slots->len && job->problems.n_refusals == n_before; i++)
        slot_check(swap->slots->pdata[i], &job->problems);
}

static bool check_served(const UpstreamProvider *peer, const Version *version, const Node *where,
                         Problems *problems)
{
    if (peer_serves(peer, version))
        return true;
    g_autofree char *text = version_to_text(version);
    problems_refuse(problems, where, "this project is for %s %s, which is not served: %s",
                    peer->source, text, peer->unserved);
    return false;
}

/* Ours takes the locked version if it can, so that every constraint goes on being met. */
static char *choose_version(const UpstreamProvider *peer, const Demand *demand, const Node *locked,
                            Problems *problems)
{
    const Node *where = demand->declaration;
    g_autoptr(GArray) constraints = g_array_new(false, false, sizeof(Constraint));
    for (size_t i = 0; i < demand->pins->len; i++) {
        where = demand->pins->pdata[i];
        if (!where->text || !constraints_parse(where->text, constraints)) {
            problems_refuse(problems, where,
                            "this is not a version constraint, such as \"~> 0.8\"");
            return NULL;
        }
    }

    Version preferred;
    if (!version_parse(node_string(locked, "version"), &preferred))
        version_parse(peer->newest, &preferred);
    else if (!check_served(peer, &preferred, node_member(locked, "version"), problems))
        return NULL;

    Version version;
    if (!constraints_choose(constraints, &preferred, &version)) {
        for (size_t i = 0; i < demand->pins->len; i++) {
            const Node *pin = demand->pins->pdata[i];
            problems_refuse(problems, pin, "no version of %s meets both \"%s\" and the other pins",
                            peer->source, pin->text);
        }
        return NULL;
    }
    return check_served(peer, &version, where, problems) ? version_to_text(&version) : NULL;
}

static void check_peer(Job *job, Swap *swap, const Demand *demand, const Provider *provider)
{
    swap->version = choose_version(swap->peer, demand, find_locked(job, swap), &job->problems);
    if (!swap->version)
        return; /* each attribute of another version would be one more complaint */

    check_slots(job, swap);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) schema = provider_get_schema(provider, swap->peer->type, &error);
    if (!schema) {
        problems_refuse(&job->problems, NULL, "%s", error->message);
        return;
    }
    for (size_t i = 0; i < demand->blocks->len; i++)
        schema_check_block(&g_array_index(demand->blocks, Block, i), schema, &job->problems);
    states_check(job->states, swap->peer, schema, &job->problems);
}

static void check_project(Job *job, Provider *provider)
{
    g_autoptr(Project) project = project_load(&job->problems);
    settings_check(project, &job->problems);

    g_autoptr(GError) error = NULL;
    if (!provider_find(provider, &error)) {
        problems_refuse(&job->problems, NULL, "%s", error->message);
        return;
    }

    job->states = states_load(project);
    bool uses_a_peer = false;
    for (size_t i = 0; i < N_PEERS; i++) {
        if (project->demands[i].declaration) {
            check_peer(job, &job->swaps[i], &project->demands[i], provider);
            uses_a_peer = true;
        }
    }
    if (!uses_a_peer && job->problems.n_refusals == 0)
        problems_refuse(&job->problems, NULL,
                        "no required_providers block has the source dmacvicar/libvirt, bpg/proxmox "
                        "or Telmate/proxmox, so there is nothing to replace");
}

static char *provider_link(void)
{
    return g_build_filename(project_data_folder(), "guestip", PROVIDER_PROGRAM, NULL);
}

static int give_up(void)
{
    print_message("nothing was changed");
    return EXIT_FAILED;
}

/* Writes the lock file last: until then, the project still says what it said before. */
static bool finish(const Job *job, Transaction *transaction, bool *changed)
{
    g_autofree char *text = lock_file_to_text(job->lock);
    if (text)
        transaction_write(transaction, LOCK_FILE, text, false);
    else
        transaction_remove(transaction, LOCK_FILE);

    *changed = !transaction_is_empty(transaction);
    g_autoptr(GError) error = NULL;
    if (transaction_finish(transaction, &error))
        return true;
    print_message("%s", error->message);
    return false;
}

/* A lock file that knows the peer shows which program the project uses. Otherwise both get an
 * entry, or `init` might find a newer copy of the peer in one of the user's own mirrors. */
static void take_slots(const Job *job, const Swap *swap, Transaction *transaction)
{
    for (size_t i = 0; i < swap->slots->len; i++) {
        const Slot *slot = swap->slots->pdata[i];
        const bool install = lock_file_find(job->lock, slot->address) || !find_locked(job, swap);
        slot_take(slot, swap->version, install, job->lock, transaction);
    }
}

static void say_what_runs(const Job *job, bool changed)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const Swap *swap = job->swaps; swap < job->swaps + N_PEERS; swap++) {
        if (swap->version)
            g_string_append_printf(out, "This project %s runs guestip in place of %s %s.\n",
                                   changed ? "now" : "already", swap->peer->source, swap->version);
    }
    if (changed)
        g_string_append_printf(
            out,
            "Launchers are in terraform.d/plugins and %s/providers, and " LOCK_FILE
            " has their\nhash. The configuration and the state are untouched.\n%s",
            project_data_folder(), advice);
    print_output(out->str);
}

int terraform_use(void)
{
    g_auto(Job) job = { 0 };
    g_auto(Provider) provider = { 0 };
    job_init(&job);
    check_project(&job, &provider);
    /* A signal that comes later is put off until the change is whole. */
    if (job.problems.n_refusals > 0 || process_caught_signal())
        return give_up();

    Transaction *transaction = transaction_new();
    for (const Swap *swap = job.swaps; swap < job.swaps + N_PEERS; swap++) {
        if (swap->version)
            take_slots(&job, swap, transaction);
    }
    g_autofree char *link = provider_link();
    if (provider.needs_link)
        transaction_link(transaction, link, provider.path);

    bool changed = false;
    if (!finish(&job, transaction, &changed))
        return give_up();
    say_what_runs(&job, changed);
    return EXIT_SUCCESS;
}

/* Reads no configuration, so that it works whatever has become of that. */
static GPtrArray *find_taken_slots(Job *job)
{
    GPtrArray *taken = g_ptr_array_new();
    for (const Swap *swap = job->swaps; swap < job->swaps + N_PEERS; swap++) {
        for (size_t i = 0; i < swap->slots->len; i++) {
            if (slot_is_taken(swap->slots->pdata[i], job->lock))
                g_ptr_array_add(taken, swap->slots->pdata[i]);
        }
    }
    for (size_t i = 0; i < taken->len && job->problems.n_refusals == 0; i++)
        slot_check(taken->pdata[i], &job->problems);
    return taken;
}

static void say_what_is_back(const Job *job, const GPtrArray *taken)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const Swap *swap = job->swaps; swap < job->swaps + N_PEERS; swap++) {
        bool was_taken = false;
        bool is_installed = false;
        for (size_t i = 0; i < swap->slots->len; i++) {
            const Slot *slot = swap->slots->pdata[i];
            was_taken |= g_ptr_array_find((GPtrArray *)taken, slot, NULL);
            is_installed |= path_exists(slot->installed);
        }
        if (was_taken)
            g_string_append_printf(out, "This project runs %s again%s.\n", swap->peer->source,
                                   is_installed ? "" : ", once `init` has installed it");
    }
    print_output(out->str);
}

int terraform_undo(void)
{
    g_auto(Job) job = { 0 };
    job_init(&job);
    g_autoptr(GPtrArray) taken = find_taken_slots(&job);
    if (job.problems.n_refusals > 0)
        return give_up();
    if (taken->len == 0) {
        print_output("Nothing to undo: guestip stands in for no provider in this folder.\n");
        return EXIT_SUCCESS;
    }

    Transaction *transaction = transaction_new();
    for (size_t i = 0; i < taken->len; i++)
        slot_give_back(taken->pdata[i], job.lock, transaction);
    g_autofree char *link = provider_link();
    transaction_remove(transaction, link);

    bool changed = false;
    if (!finish(&job, transaction, &changed))
        return give_up();
    for (size_t i = 0; i < taken->len; i++)
        slot_tidy(taken->pdata[i]);
    say_what_is_back(&job, taken);
    return EXIT_SUCCESS;
}
