/* Decides which providers of a project get a launcher. */
#include "cli/terraform/selection.h"

#include "cli/terraform/own-provider.h"

#include <string.h>

static GPtrArray *overrides_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)override_free);
}

void selection_clear(Selection *selection)
{
    g_clear_pointer(&selection->overrides, g_ptr_array_unref);
}

/* Gives the new Override, or NULL if it was refused or the list has it already. */
static Override *add_override(GPtrArray *overrides, Project *project, const char *address,
                              const char *version)
{
    for (size_t i = 0; i < overrides->len; i++) {
        const Override *other = overrides->pdata[i];
        if (strcmp(other->address, address) == 0 && g_strcmp0(other->version, version) == 0)
            return NULL;
    }

    Override *override = override_new(project, address, version);
    if (override)
        g_ptr_array_add(overrides, override);
    return override;
}

static GPtrArray *find_locked(const UpstreamProvider *upstream, Project *project)
{
    GPtrArray *locked = overrides_new();
    g_auto(GStrv) addresses = lock_file_addresses(project->lock);
    for (char **address = addresses; *address; address++) {
        if (upstream_find(*address) == upstream)
            add_override(locked, project, *address, lock_file_version(project->lock, *address));
    }
    return locked;
}

static GPtrArray *find_locked_and_used(const UpstreamProvider *upstream, Project *project)
{
    GPtrArray *locked = find_locked(upstream, project);
    bool one_is_installed = false;
    for (size_t i = 0; i < locked->len; i++)
        one_is_installed |= override_has_upstream(locked->pdata[i], project);

    for (size_t i = locked->len; one_is_installed && i-- > 0;) {
        if (!override_has_upstream(locked->pdata[i], project))
            g_ptr_array_remove_index(locked, i);
    }
    return locked;
}

void selection_from_lock_file(Selection *selection, Project *project)
{
    *selection = (Selection){ .overrides = overrides_new() };
    for (size_t i = 0; i < N_UPSTREAMS; i++)
        g_ptr_array_extend_and_steal(selection->overrides,
                                     find_locked_and_used(&upstreams[i], project));
}

/* The work of selection_for_use(). */
typedef struct {
    Selection *selection;
    Project *project;
    const ProviderProgram *program;
    const bool *was_replaced;
    Configuration *configuration; /* NULL until it is needed */
    Problems unreadable;          /* in the configuration; they matter only to our own providers */
} Chooser;

static const Demand *find_demand(Chooser *chooser, const UpstreamProvider *upstream)
{
    if (!chooser->configuration)
        chooser->configuration = configuration_load(&chooser->unreadable);
    return &chooser->configuration->demands[upstream - upstreams];
}

/* A project whose state guestip's own provider wrote stays with that provider. */
static bool keeps_own_provider(const Chooser *chooser, const UpstreamProvider *upstream)
{
    return upstream->own_provider && !upstream->own_before &&
           chooser->was_replaced[upstream - upstreams];
}

static void select_own(Chooser *chooser, const char *address, const char *version)
{
    Override *override =
        add_override(chooser->selection->overrides, chooser->project, address, version);
    if (!override)
        return;
    override->is_own = true;
    chooser->selection->needs_init |= override->package->has_upstream;
}

/* Nothing has been installed, so the pins choose the version, as they would for `init`. */
static void select_standalone(Chooser *chooser, const Override *locked)
{
    const UpstreamProvider *upstream = locked->upstream;
    const Demand *demand = find_demand(chooser, upstream);
    Problems *problems = &chooser->project->problems;
    g_autofree char *version =
        own_provider_choose_version(upstream, demand, locked->version, problems);
    if (!version)
        return;

    if (!upstream->own_before || upstream_is_replaced(upstream, version))
        select_own(chooser, locked->address, version);
    else
        problems_refuse(problems, demand->declaration,
                        "%s %s must be installed for this: run `guestip terraform use --undo` and "
                        "`init -upgrade` first",
                        upstream->source, version);
}

static void select_locked(Chooser *chooser, GPtrArray *locked)
{
    while (locked->len > 0) {
        Override *override = g_ptr_array_steal_index(locked, 0);
        override->is_own |= keeps_own_provider(chooser, override->upstream);
        if (override_has_upstream(override, chooser->project)) {
            g_ptr_array_add(chooser->selection->overrides, override);
            continue;
        }

        if (override->is_own)
            select_standalone(chooser, override);
        else
            chooser->selection->needs_init = true;
        override_free(override);
    }
}

/* Nothing shows whether the project is OpenTofu's or Terraform's, so both get the launcher. */
static void select_unlocked(Chooser *chooser, const UpstreamProvider *upstream)
{
    const Demand *demand = find_demand(chooser, upstream);
    if (!demand->declaration)
        return;
    const bool stays_own = keeps_own_provider(chooser, upstream);
    if (!stays_own && !upstream->own_before) {
        chooser->selection->needs_init = true;
        return;
    }

    g_autofree char *version =
        own_provider_choose_version(upstream, demand, NULL, &chooser->project->problems);
    if (version && !stays_own && !upstream_is_replaced(upstream, version)) {
        chooser->selection->needs_init = true;
        return;
    }
    for (size_t i = 0; version && i < N_REGISTRIES; i++) {
        g_autofree char *address = g_build_filename(registries[i], upstream->source, NULL);
        select_own(chooser, address, version);
    }
}

static void check_own_providers(Chooser *chooser)
{
    const UpstreamProvider *checked = NULL;
    Problems *problems = &chooser->project->problems;
    for (size_t i = 0; i < chooser->selection->overrides->len; i++) {
        const Override *override = chooser->selection->overrides->pdata[i];
        if (!override->is_own || override->upstream == checked)
            continue;
        checked = override->upstream;
        find_demand(chooser, checked);
        problems_take(problems, &chooser->unreadable);
        own_provider_check(checked, chooser->configuration, chooser->program, problems);
    }
}

/* The provider may be named by a module that `init` has yet to download. */
static void explain_empty_selection(Chooser *chooser)
{
    Problems *problems = &chooser->project->problems;
    if (!configuration_exists())
        problems_refuse(problems, NULL, "this folder has no .tf file: run this in a project's");
    else if (chooser->unreadable.n_refusals > 0)
        chooser->selection->needs_init = true;
    else
        problems_refuse(problems, NULL,
                        "this project uses none of bpg/proxmox, Telmate/proxmox, "
                        "dmacvicar/libvirt and vmware/vsphere, so there is nothing to do");
}

void selection_for_use(Selection *selection, Project *project, const ProviderProgram *program,
                       const bool was_replaced[N_UPSTREAMS])
{
    *selection = (Selection){ .overrides = overrides_new() };
    Chooser chooser = { selection, project, program, was_replaced, NULL, { 0 } };

    bool is_locked[N_UPSTREAMS] = { false };
    bool any_is_locked = false;
    for (size_t i = 0; i < N_UPSTREAMS; i++) {
        g_autoptr(GPtrArray) locked = find_locked_and_used(&upstreams[i], project);
        is_locked[i] = locked->len > 0;
        any_is_locked |= is_locked[i];
        select_locked(&chooser, locked);
    }
    for (size_t i = 0; i < N_UPSTREAMS; i++) {
        if (!is_locked[i] && (!any_is_locked || was_replaced[i]))
            select_unlocked(&chooser, &upstreams[i]);
    }

    if (!selection->needs_init && selection->overrides->len > 0)
        check_own_providers(&chooser);
    else if (!selection->needs_init && project->problems.n_refusals == 0)
        explain_empty_selection(&chooser);

    g_clear_pointer(&chooser.configuration, configuration_free);
    problems_clear(&chooser.unreadable);
}

/* Both folders are laid out as HOST/NAMESPACE/TYPE/VERSION. */
static void add_releases_in(GPtrArray *overrides, const char *root,
                            const UpstreamProvider *upstream, Project *project)
{
    g_auto(GStrv) hosts = path_list(root);
    for (char **host = hosts; *host; host++) {
        g_autofree char *address = g_build_filename(*host, upstream->source, NULL);
        g_autofree char *folder = g_build_filename(root, address, NULL);
        g_auto(GStrv) versions = path_list(folder);
        for (char **version = versions; *version; version++) {
            if (g_ascii_isdigit(**version))
                add_override(overrides, project, address, *version);
        }
    }
}

void selection_for_undo(Selection *selection, Project *project)
{
    g_autofree char *installed = g_build_filename(project_data_folder(), "providers", NULL);
    *selection = (Selection){ .overrides = overrides_new() };
    for (size_t i = 0; i < N_UPSTREAMS; i++) {
        g_ptr_array_extend_and_steal(selection->overrides, find_locked(&upstreams[i], project));
        add_releases_in(selection->overrides, installed, &upstreams[i], project);
        add_releases_in(selection->overrides, PROJECT_MIRROR, &upstreams[i], project);
    }
}
