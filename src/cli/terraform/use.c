/* `guestip terraform use`, with --undo and --check. */
#include "cli/terraform/use.h"

#include "cli/exit-status.h"
#include "cli/print.h"
#include "cli/terraform/cli-config.h"
#include "cli/terraform/init.h"
#include "cli/terraform/launcher-only.h"
#include "cli/terraform/migration.h"
#include "cli/terraform/override-plan.h"
#include "cli/terraform/terragrunt.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

/* These are in rising order of importance, so that the outcome for several folders is the
 * greatest. */
typedef enum {
    USE_DONE,
    USE_NEEDS_INIT,
    USE_FAILED
} UseOutcome;

typedef UseOutcome UseAction(TerraformProject *project);

static const char advice[] =
    "Run this command again after `init` in each new clone, and after `init -upgrade`.\n"
    "To go back: guestip terraform use --undo\n";

static const char unshareable_lock_file[] =
    "The real provider was never installed, so " LOCK_FILE " lacks its hashes.\n"
    "Before you commit that file, add them with `providers lock`.\n";

/* Returns the path of a link to guestip's provider program. A launcher follows it if that
 * program is not on PATH. */
static char *program_link_path(void)
{
    return g_build_filename(project_data_folder(), "guestip", PROVIDER_PROGRAM, NULL);
}

static void find_program(ProviderProgram *program, TerraformProject *project)
{
    g_autoptr(GError) error = NULL;
    if (!provider_program_find(program, &error))
        problems_refuse(&project->problems, NULL, "%s", error->message);
}

/* Prints a line for each upstream provider. `when` is "now ", "already " or "". */
static void print_overrides(const GPtrArray *overrides, const char *when)
{
    const UpstreamProvider *previous = NULL;
    for (size_t i = 0; i < overrides->len; i++) {
        const Override *override = overrides->pdata[i];
        g_autofree char *line = g_strdup_printf("This project %sruns guestip in %s of %s %s.\n",
                                                when, override->is_own ? "place" : "front",
                                                override->upstream->source, override->version);
        if (override->upstream != previous)
            print_output(line);
        previous = override->upstream;
    }
}

static void give_advice(const GPtrArray *overrides, const TerraformProject *project)
{
    bool lacks_hashes = false;
    for (size_t i = 0; i < overrides->len; i++) {
        const Override *override = overrides->pdata[i];
        lacks_hashes |= override->is_own && launcher_only_has_only_hash(override, project->lock);
    }
    if (lacks_hashes)
        print_output(unshareable_lock_file);
    print_output(advice);
}

static UseOutcome apply_plan(const OverridePlan *plan, const ProviderProgram *program,
                             TerraformProject *project)
{
    const GPtrArray *overrides = plan->overrides;
    cli_config_check(overrides, &project->problems);
    for (size_t i = 0; i < overrides->len && project->problems.n_refusals == 0; i++)
        override_apply(overrides->pdata[i], project);

    g_autofree char *link = program_link_path();
    if (program->needs_link && project->problems.n_refusals == 0)
        transaction_link(project->transaction, link, program->path);

    bool changed = false;
    if (!project_save(project, &changed))
        return USE_FAILED;
    print_overrides(overrides, changed ? "now " : "already ");
    if (changed)
        give_advice(overrides, project);
    return USE_DONE;
}

/* Saves the removal of the launchers of guestip 0.1.0 before `init` runs, since `init` would
 * otherwise install them again. */
static UseOutcome prepare_for_init(TerraformProject *project)
{
    bool changed = false;
    if (!project_save(project, &changed))
        return USE_FAILED;
    if (changed)
        print_message("the launchers of guestip 0.1.0 are removed, since the real provider is "
                      "needed now");
    return USE_NEEDS_INIT;
}

static UseOutcome use_project(TerraformProject *project)
{
    g_auto(ProviderProgram) program = { 0 };
    find_program(&program, project);

    bool was_replaced[N_UPSTREAMS];
    for (size_t i = 0; i < N_UPSTREAMS; i++)
        was_replaced[i] = migration_undo_old_release(&upstream_providers[i], project);
    if (project->problems.n_refusals > 0)
        return prepare_for_init(project);

    g_auto(OverridePlan) plan = { 0 };
    override_plan_for_use(&plan, project, &program, was_replaced);
    return plan.needs_init ? prepare_for_init(project) : apply_plan(&plan, &program, project);
}

/* Undoing reads no .tf file, so that it works even if the configuration is broken. */
static UseOutcome undo_project(TerraformProject *project)
{
    for (size_t i = 0; i < N_UPSTREAMS; i++)
        migration_undo_old_release(&upstream_providers[i], project);

    g_auto(OverridePlan) plan = { 0 };
    override_plan_for_undo(&plan, project);
    for (size_t i = 0; i < plan.overrides->len && project->problems.n_refusals == 0; i++)
        override_undo(plan.overrides->pdata[i], project);

    g_autofree char *link = program_link_path();
    transaction_prune(project->transaction, link, 2);

    bool changed = false;
    if (!project_save(project, &changed))
        return USE_FAILED;
    print_output(
        changed ? "This project no longer runs guestip. If a provider is missing, run `init`.\n"
                : "Nothing to undo: this project does not run guestip. If its providers are not "
                  "installed, run `init` and then undo again, to restore the lock file.\n");
    return USE_DONE;
}

static void check_program(TerraformProject *project)
{
    g_auto(ProviderProgram) program = { 0 };
    find_program(&program, project);

    g_autofree char *link = program_link_path();
    if (program.path && program.needs_link && !g_file_test(link, G_FILE_TEST_IS_EXECUTABLE))
        problems_refuse(&project->problems, NULL,
                        PROVIDER_PROGRAM " is not on PATH: run `guestip terraform use`");
}

static UseOutcome check_project(TerraformProject *project)
{
    Problems *problems = &project->problems;
    g_auto(OverridePlan) plan = { 0 };
    override_plan_from_lock_file(&plan, project);
    cli_config_check(plan.overrides, problems);

    for (size_t i = 0; i < plan.overrides->len; i++) {
        const Override *override = plan.overrides->pdata[i];
        if (!override_is_applied(override, project))
            problems_refuse(problems, NULL,
                            "guestip is not in place for %s %s: run `guestip terraform use`",
                            override->address, override->version);
    }
    if (plan.overrides->len == 0 && problems->n_refusals == 0)
        problems_refuse(problems, NULL,
                        "guestip is not in place, since no " LOCK_FILE
                        " here names a provider that it serves");
    if (problems->n_refusals == 0)
        check_program(project);

    problems_print(problems);
    if (problems->n_refusals > 0)
        return USE_FAILED;
    print_overrides(plan.overrides, "");
    return USE_DONE;
}

static bool change_folder(const char *folder)
{
    if (g_chdir(folder) == 0)
        return true;
    print_message("cannot enter %s: %s", folder, g_strerror(errno));
    return false;
}

static UseOutcome run_in_folder(UseAction *action, const char *folder)
{
    if (!change_folder(folder))
        return USE_FAILED;

    g_autofree char *unit = terragrunt_unit_of(folder);
    g_auto(TerraformProject) project = { 0 };
    project_open(&project, unit);
    return action(&project);
}

/* Runs the action on the project in that folder or, for a Terragrunt unit, on each of its
 * working copies. */
static UseOutcome run_action(UseAction *action, const char *folder)
{
    if (!terragrunt_is_unit(folder))
        return run_in_folder(action, folder);

    g_auto(GStrv) copies = terragrunt_working_copies(folder);
    if (!*copies && action == use_project && !path_exists(project_data_folder()))
        return USE_NEEDS_INIT;
    if (!*copies)
        return run_in_folder(action, folder);

    UseOutcome outcome = USE_DONE;
    for (char **copy = copies; *copy; copy++) {
        const UseOutcome next = run_in_folder(action, *copy);
        outcome = MAX(outcome, next);
    }
    return change_folder(folder) ? outcome : USE_FAILED;
}

int terraform_use(const UseOptions *options)
{
    if (options->folder && !change_folder(options->folder))
        return EXIT_FAILED;

    UseAction *action = options->undo ? undo_project : options->check ? check_project : use_project;
    g_autofree char *folder = g_get_current_dir();
    UseOutcome outcome = run_action(action, folder);
    if (outcome == USE_NEEDS_INIT && init_offer(options->init)) {
        outcome = run_action(action, folder);
        if (outcome == USE_NEEDS_INIT)
            print_message("`init` has installed no provider that guestip serves, or none that "
                          "matches the lock file");
    }
    return outcome == USE_DONE ? EXIT_SUCCESS : EXIT_FAILED;
}
