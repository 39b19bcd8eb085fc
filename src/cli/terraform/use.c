/* `guestip terraform use`, with --undo and --check. A project is changed whole or not at all. */
#include "cli/terraform/use.h"

#include "cli/exit-status.h"
#include "cli/print.h"
#include "cli/terraform/cli-config.h"
#include "cli/terraform/init.h"
#include "cli/terraform/selection.h"
#include "cli/terraform/standalone.h"
#include "cli/terraform/takeover.h"
#include "cli/terraform/terragrunt.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

/* In rising order of importance. */
typedef enum {
    USE_DONE,
    USE_NEEDS_INIT,
    USE_FAILED
} UseOutcome;

typedef UseOutcome UseAction(Project *project);

static const char advice[] =
    "Run this command again after `init` in each new clone, and after `init -upgrade`.\n"
    "To go back: guestip terraform use --undo\n";

static const char unshareable_lock_file[] =
    "The real provider was never installed, so " LOCK_FILE " lacks its hashes.\n"
    "Before you commit that file, add them with `providers lock`.\n";

/* Launchers look here for the provider program, if it is not on PATH. */
static char *program_link_path(void)
{
    return g_build_filename(project_data_folder(), "guestip", PROVIDER_PROGRAM, NULL);
}

static void find_program(ProviderProgram *program, Project *project)
{
    g_autoptr(GError) error = NULL;
    if (!provider_program_find(program, &error))
        problems_refuse(&project->problems, NULL, "%s", error->message);
}

/* when is "now ", "already " or "". */
static void say_what_runs(const GPtrArray *overrides, const char *when)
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

static void give_advice(const GPtrArray *overrides, const Project *project)
{
    bool lacks_hashes = false;
    for (size_t i = 0; i < overrides->len; i++) {
        const Override *override = overrides->pdata[i];
        lacks_hashes |= override->is_own && standalone_has_only_hash(override, project->lock);
    }
    if (lacks_hashes)
        print_output(unshareable_lock_file);
    print_output(advice);
}

static UseOutcome apply_selection(const Selection *selection, const ProviderProgram *program,
                                  Project *project)
{
    const GPtrArray *overrides = selection->overrides;
    cli_config_check(overrides, &project->problems);
    for (size_t i = 0; i < overrides->len && project->problems.n_refusals == 0; i++)
        override_apply(overrides->pdata[i], project);

    g_autofree char *link = program_link_path();
    if (program->needs_link && project->problems.n_refusals == 0)
        transaction_link(project->transaction, link, program->path);

    bool changed = false;
    if (!project_save(project, &changed))
        return USE_FAILED;
    say_what_runs(overrides, changed ? "now " : "already ");
    if (changed)
        give_advice(overrides, project);
    return USE_DONE;
}

/* `init` would only install the old launcher again, so its removal is saved. */
static UseOutcome prepare_for_init(Project *project)
{
    bool changed = false;
    if (!project_save(project, &changed))
        return USE_FAILED;
    if (changed)
        print_message("the launchers of guestip 0.1.0 are removed, since the real provider is "
                      "needed now");
    return USE_NEEDS_INIT;
}

static UseOutcome use_project(Project *project)
{
    g_auto(ProviderProgram) program = { 0 };
    find_program(&program, project);

    bool was_replaced[N_UPSTREAMS];
    for (size_t i = 0; i < N_UPSTREAMS; i++)
        was_replaced[i] = takeover_undo(&upstreams[i], project);
    if (project->problems.n_refusals > 0)
        return prepare_for_init(project);

    g_auto(Selection) selection = { 0 };
    selection_for_use(&selection, project, &program, was_replaced);
    return selection.needs_init ? prepare_for_init(project)
                                : apply_selection(&selection, &program, project);
}

/* Reads no configuration, so that it works whatever has become of that. */
static UseOutcome undo_project(Project *project)
{
    for (size_t i = 0; i < N_UPSTREAMS; i++)
        takeover_undo(&upstreams[i], project);

    g_auto(Selection) selection = { 0 };
    selection_for_undo(&selection, project);
    for (size_t i = 0; i < selection.overrides->len && project->problems.n_refusals == 0; i++)
        override_undo(selection.overrides->pdata[i], project);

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

static void check_program(Project *project)
{
    g_auto(ProviderProgram) program = { 0 };
    find_program(&program, project);

    g_autofree char *link = program_link_path();
    if (program.path && program.needs_link && !g_file_test(link, G_FILE_TEST_IS_EXECUTABLE))
        problems_refuse(&project->problems, NULL,
                        PROVIDER_PROGRAM " is not on PATH: run `guestip terraform use`");
}

static UseOutcome check_project(Project *project)
{
    Problems *problems = &project->problems;
    g_auto(Selection) selection = { 0 };
    selection_from_lock_file(&selection, project);
    cli_config_check(selection.overrides, problems);

    for (size_t i = 0; i < selection.overrides->len; i++) {
        const Override *override = selection.overrides->pdata[i];
        if (!override_is_applied(override, project))
            problems_refuse(problems, NULL,
                            "guestip is not in place for %s %s: run `guestip terraform use`",
                            override->address, override->version);
    }
    if (selection.overrides->len == 0 && problems->n_refusals == 0)
        problems_refuse(problems, NULL,
                        "guestip is not in place, since no " LOCK_FILE
                        " here names a provider that it serves");
    if (problems->n_refusals == 0)
        check_program(project);

    problems_print(problems);
    if (problems->n_refusals > 0)
        return USE_FAILED;
    say_what_runs(selection.overrides, "");
    return USE_DONE;
}

static bool enter(const char *folder)
{
    if (g_chdir(folder) == 0)
        return true;
    print_message("cannot enter %s: %s", folder, g_strerror(errno));
    return false;
}

static UseOutcome act_in_folder(UseAction *action, const char *folder)
{
    if (!enter(folder))
        return USE_FAILED;

    g_autofree char *unit = terragrunt_unit_of(folder);
    g_auto(Project) project = { 0 };
    project_open(&project, unit);
    return action(&project);
}

/* Acts on the project in that folder or, for a Terragrunt unit, on each of its working copies. */
static UseOutcome act(UseAction *action, const char *folder)
{
    if (!terragrunt_is_unit(folder))
        return act_in_folder(action, folder);

    g_auto(GStrv) copies = terragrunt_working_copies(folder);
    if (!*copies && action == use_project && !path_exists(project_data_folder()))
        return USE_NEEDS_INIT;
    if (!*copies)
        return act_in_folder(action, folder);

    UseOutcome outcome = USE_DONE;
    for (char **copy = copies; *copy; copy++) {
        const UseOutcome next = act_in_folder(action, *copy);
        outcome = MAX(outcome, next);
    }
    return enter(folder) ? outcome : USE_FAILED;
}

int terraform_use(const UseOptions *options)
{
    if (options->folder && !enter(options->folder))
        return EXIT_FAILED;

    UseAction *action = options->undo ? undo_project : options->check ? check_project : use_project;
    g_autofree char *folder = g_get_current_dir();
    UseOutcome outcome = act(action, folder);
    if (outcome == USE_NEEDS_INIT && init_offer(options->init)) {
        outcome = act(action, folder);
        if (outcome == USE_NEEDS_INIT)
            print_message("`init` has installed no provider that guestip serves, or none that "
                          "matches the lock file");
    }
    return outcome == USE_DONE ? EXIT_SUCCESS : EXIT_FAILED;
}
