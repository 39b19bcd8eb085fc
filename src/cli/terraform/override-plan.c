/* Decides which provider packages of a project get a launcher or lose one. */
#include "cli/terraform/override-plan.h"

#include "cli/terraform/own-provider.h"

#include <string.h>

static GPtrArray *overrides_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)override_free);
}

void override_plan_clear(OverridePlan *plan)
{
    g_clear_pointer(&plan->overrides, g_ptr_array_unref);
}

/* Returns the new Override, or NULL if it was refused or the list has it already. */
static Override *add_override(GPtrArray *overrides, TerraformProject *project, const char *address,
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

static GPtrArray *find_locked(const UpstreamProvider *upstream, TerraformProject *project)
{
    GPtrArray *locked = overrides_new();
    g_auto(GStrv) addresses = lock_file_addresses(project->lock);
    for (char **address = addresses; *address; address++) {
        if (upstream_find(*address) == upstream)
            add_override(locked, project, *address, lock_file_version(project->lock, *address));
    }
    return locked;
}

/* A provider can be locked under both registries. If one of those entries is installed, this
 * leaves out those that are not. */
static GPtrArray *find_locked_and_used(const UpstreamProvider *upstream, TerraformProject *project)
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

void override_plan_from_lock_file(OverridePlan *plan, TerraformProject *project)
{
    *plan = (OverridePlan){ .overrides = overrides_new() };
    for (size_t i = 0; i < N_UPSTREAMS; i++)
        g_ptr_array_extend_and_steal(plan->overrides,
                                     find_locked_and_used(&upstream_providers[i], project));
}

/* The state of one call of override_plan_for_use(). */
typedef struct {
    OverridePlan *plan;
    TerraformProject *project;
    const ProviderProgram *program;
    const bool *was_replaced;
    Configuration *configuration; /* NULL until it is needed */
    Problems unreadable;          /* the configuration's; these matter only to our own providers */
} Planner;

static const ProviderUsage *find_usage(Planner *planner, const UpstreamProvider *upstream)
{
    if (!planner->configuration)
        planner->configuration = configuration_load(&planner->unreadable);
    return &planner->configuration->usages[upstream - upstream_providers];
}

/* A Telmate project that guestip 0.1.0 moved has a state that guestip's own provider wrote, so
 * it stays with that provider. */
static bool keeps_own_provider(const Planner *planner, const UpstreamProvider *upstream)
{
    return upstream->own_provider && !upstream->own_before &&
           planner->was_replaced[upstream - upstream_providers];
}

/* Plans guestip's own provider for a package that is not installed. If the upstream provider's
 * files are there after all, they do not match the lock file, and `init` must mend that. */
static void plan_own(Planner *planner, const char *address, const char *version)
{
    Override *override = add_override(planner->plan->overrides, planner->project, address, version);
    if (!override)
        return;
    override->is_own = true;
    planner->plan->needs_init |= override->package->has_upstream;
}

/* The locked version is not installed, so the project's version constraints choose the version,
 * as they would for `init`. */
static void plan_launcher_only(Planner *planner, const Override *locked)
{
    const UpstreamProvider *upstream = locked->upstream;
    const ProviderUsage *usage = find_usage(planner, upstream);
    Problems *problems = &planner->project->problems;
    g_autofree char *version =
        own_provider_choose_version(upstream, usage, locked->version, problems);
    if (!version)
        return;

    if (!upstream->own_before || upstream_is_replaced(upstream, version))
        plan_own(planner, locked->address, version);
    else
        problems_refuse(problems, usage->declaration,
                        "%s %s must be installed for this: run `guestip terraform use --undo` and "
                        "`init -upgrade` first",
                        upstream->source, version);
}

static void plan_locked(Planner *planner, GPtrArray *locked)
{
    while (locked->len > 0) {
        Override *override = g_ptr_array_steal_index(locked, 0);
        override->is_own |= keeps_own_provider(planner, override->upstream);
        if (override_has_upstream(override, planner->project)) {
            g_ptr_array_add(planner->plan->overrides, override);
            continue;
        }

        if (override->is_own)
            plan_launcher_only(planner, override);
        else
            planner->plan->needs_init = true;
        override_free(override);
    }
}

/* Plans for a provider that is not in the lock file. Nothing then shows whether the project is
 * OpenTofu's or Terraform's, so the launcher is installed under both registries. */
static void plan_unlocked(Planner *planner, const UpstreamProvider *upstream)
{
    const ProviderUsage *usage = find_usage(planner, upstream);
    if (!usage->declaration)
        return;
    const bool stays_own = keeps_own_provider(planner, upstream);
    if (!stays_own && !upstream->own_before) {
        planner->plan->needs_init = true;
        return;
    }

    g_autofree char *version =
        own_provider_choose_version(upstream, usage, NULL, &planner->project->problems);
    if (version && !stays_own && !upstream_is_replaced(upstream, version)) {
        planner->plan->needs_init = true;
        return;
    }
    for (size_t i = 0; version && i < N_REGISTRIES; i++) {
        g_autofree char *address = g_build_filename(upstream_registries[i], upstream->source, NULL);
        plan_own(planner, address, version);
    }
}

static void check_own_providers(Planner *planner)
{
    const UpstreamProvider *checked = NULL;
    Problems *problems = &planner->project->problems;
    for (size_t i = 0; i < planner->plan->overrides->len; i++) {
        const Override *override = planner->plan->overrides->pdata[i];
        if (!override->is_own || override->upstream == checked)
            continue;
        checked = override->upstream;
        find_usage(planner, checked);
        problems_take(problems, &planner->unreadable);
        own_provider_check(checked, planner->configuration, planner->program, problems);
    }
}

/* If a part of the configuration could not be read, the provider may be named in a module that
 * `init` has yet to download. */
static void explain_empty_plan(Planner *planner)
{
    Problems *problems = &planner->project->problems;
    if (!configuration_exists())
        problems_refuse(problems, NULL, "this folder has no .tf file: run this in a project's");
    else if (planner->unreadable.n_refusals > 0)
        planner->plan->needs_init = true;
    else
        problems_refuse(problems, NULL,
                        "this project uses none of bpg/proxmox, Telmate/proxmox, "
                        "dmacvicar/libvirt and vmware/vsphere, so there is nothing to do");
}

void override_plan_for_use(OverridePlan *plan, TerraformProject *project,
                           const ProviderProgram *program, const bool was_replaced[N_UPSTREAMS])
{
    *plan = (OverridePlan){ .overrides = overrides_new() };
    Planner planner = { plan, project, program, was_replaced, NULL, { 0 } };

    bool is_locked[N_UPSTREAMS] = { false };
    bool any_is_locked = false;
    for (size_t i = 0; i < N_UPSTREAMS; i++) {
        g_autoptr(GPtrArray) locked = find_locked_and_used(&upstream_providers[i], project);
        is_locked[i] = locked->len > 0;
        any_is_locked |= is_locked[i];
        plan_locked(&planner, locked);
    }
    for (size_t i = 0; i < N_UPSTREAMS; i++) {
        if (!is_locked[i] && (!any_is_locked || was_replaced[i]))
            plan_unlocked(&planner, &upstream_providers[i]);
    }

    if (!plan->needs_init && plan->overrides->len > 0)
        check_own_providers(&planner);
    else if (!plan->needs_init && project->problems.n_refusals == 0)
        explain_empty_plan(&planner);

    g_clear_pointer(&planner.configuration, configuration_free);
    problems_clear(&planner.unreadable);
}

/* Adds an override for each version in `root`, which is laid out as HOST/NAMESPACE/TYPE/VERSION. */
static void add_releases_in(GPtrArray *overrides, const char *root,
                            const UpstreamProvider *upstream, TerraformProject *project)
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

void override_plan_for_undo(OverridePlan *plan, TerraformProject *project)
{
    g_autofree char *installed = g_build_filename(project_data_folder(), "providers", NULL);
    *plan = (OverridePlan){ .overrides = overrides_new() };
    for (size_t i = 0; i < N_UPSTREAMS; i++) {
        g_ptr_array_extend_and_steal(plan->overrides, find_locked(&upstream_providers[i], project));
        add_releases_in(plan->overrides, installed, &upstream_providers[i], project);
        add_releases_in(plan->overrides, PROJECT_MIRROR, &upstream_providers[i], project);
    }
}
