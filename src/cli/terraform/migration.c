/* Undoes what `guestip terraform use` of 0.1.0 did to a project. It used these places:
 *
 *   terraform.d/plugins/ADDRESS/             the launcher, for `init` to install
 *   terraform.d/guestip/ADDRESS/lock-entry   the entry that it replaced; empty if there was none
 *   terraform.d/guestip/ADDRESS/mirror/      what the mirror held before
 *   .terraform/providers/ADDRESS/            the launcher, installed
 *   .terraform/guestip/ADDRESS/              what was installed before
 */
#include "cli/terraform/migration.h"

#include "cli/terraform/override.h"

/* The number of parts in terraform.d/plugins/ADDRESS, and in the paths like it. */
#define PLACE_DEPTH (ADDRESS_DEPTH + 2)

static unsigned count_launchers(const UpstreamProvider *upstream, const char *folder,
                                GStrv versions)
{
    g_autofree char *name = launcher_name(upstream);
    unsigned count = 0;
    for (char **version = versions; *version; version++) {
        g_autofree char *path = g_build_filename(folder, *version, native_platform, name, NULL);
        count += path_holds(path, launcher_mirror_text);
    }
    return count;
}

/* Restores the folder from `saved`, or removes it if nothing was saved. If someone has since put
 * something else in the launcher's place, that stays. */
static void restore_folder(const UpstreamProvider *upstream, const char *folder, const char *saved,
                           FileTransaction *transaction)
{
    g_auto(GStrv) versions = path_list(folder);
    const unsigned n_launchers = count_launchers(upstream, folder, versions);
    if (*versions && n_launchers == 0)
        return;
    if (path_exists(saved))
        transaction_move(transaction, saved, folder, PLACE_DEPTH - 1);
    else if (n_launchers == g_strv_length(versions))
        transaction_prune(transaction, folder, PLACE_DEPTH - 1);
}

static void restore_entry(const char *address, const char *path, TerraformProject *project)
{
    g_autofree char *entry = NULL;
    g_file_get_contents(path, &entry, NULL, NULL);
    if (!lock_file_set_entry(project->lock, address, entry ? g_strchomp(entry) : ""))
        problems_refuse(&project->problems, NULL, "%s is damaged: remove it", path);
}

static bool undo_address(const UpstreamProvider *upstream, const char *address,
                         TerraformProject *project)
{
    const char *data = project_data_folder();
    g_autofree char *hash = package_hash_with(NULL, upstream, launcher_mirror_text);
    g_autofree char *mirror = g_build_filename(PROJECT_MIRROR, address, NULL);
    g_autofree char *record = g_build_filename("terraform.d/guestip", address, NULL);
    g_autofree char *saved_entry = g_build_filename(record, "lock-entry", NULL);
    g_autofree char *saved_mirror = g_build_filename(record, "mirror", NULL);
    g_autofree char *installed = g_build_filename(data, "providers", address, NULL);
    g_autofree char *saved_installed = g_build_filename(data, "guestip", address, NULL);

    const bool is_locked = lock_file_has_hash(project->lock, address, hash);
    if (!is_locked && !path_exists(saved_entry) && !path_exists(saved_installed))
        return false;

    project_refuse_links(project, mirror, PLACE_DEPTH);
    project_refuse_links(project, record, PLACE_DEPTH);
    project_refuse_links(project, installed, PLACE_DEPTH - 1);
    project_refuse_links(project, saved_installed, PLACE_DEPTH - 1);
    if (is_locked)
        restore_entry(address, saved_entry, project);
    if (project->problems.n_refusals > 0)
        return true;

    /* The installed package may be a link into the mirror. It is restored first, while that link
     * still leads to our launcher and so shows that the package is ours. */
    FileTransaction *transaction = project->transaction;
    restore_folder(upstream, installed, saved_installed, transaction);
    restore_folder(upstream, mirror, saved_mirror, transaction);
    transaction_prune(transaction, saved_installed, PLACE_DEPTH - 1);
    transaction_prune(transaction, saved_entry, PLACE_DEPTH);
    return true;
}

bool migration_undo_old_release(const UpstreamProvider *upstream, TerraformProject *project)
{
    bool was_replaced = false;
    for (size_t i = 0; i < N_REGISTRIES; i++) {
        g_autofree char *address = g_build_filename(upstream_registries[i], upstream->source, NULL);
        was_replaced |= undo_address(upstream, address, project);
    }
    return was_replaced;
}
