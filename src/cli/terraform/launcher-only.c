/* Installs a package that holds only a launcher, where the upstream provider was never
 * installed. */
#include "cli/terraform/launcher-only.h"

#include <string.h>

#define DUMMY_PLATFORM "guestip_use"

/* The number of parts in the path terraform.d/plugins/ADDRESS/VERSION. */
#define LISTING_DEPTH (ADDRESS_DEPTH + 3)

char *launcher_only_hash(const UpstreamProvider *upstream)
{
    g_autofree char *text = launcher_text(upstream, true);
    return package_hash_with(NULL, upstream, text);
}

static char *saved_entry_path(const Override *override)
{
    return g_build_filename(override->saved_folder, "lock-entry", NULL);
}

void launcher_only_remove_from_mirror(const Override *override, const char *kept_version,
                                      TerraformProject *project)
{
    g_autofree char *folder = g_build_filename(PROJECT_MIRROR, override->address, NULL);
    g_auto(GStrv) versions = path_list(folder);
    for (char **version = versions; *version; version++) {
        g_autofree char *link = g_build_filename(folder, *version, DUMMY_PLATFORM, NULL);
        if (g_strcmp0(*version, kept_version) != 0)
            transaction_prune(project->transaction, link, LISTING_DEPTH);
    }
}

static void add_to_mirror(const Override *override, TerraformProject *project)
{
    g_autofree char *folder =
        g_build_filename(PROJECT_MIRROR, override->address, override->version, NULL);
    project_refuse_links(project, folder, LISTING_DEPTH);
    if (project->problems.n_refusals > 0)
        return;

    g_autoptr(GString) target = g_string_new(override->saved_folder);
    for (unsigned i = 0; i < LISTING_DEPTH && !g_path_is_absolute(override->saved_folder); i++)
        g_string_prepend(target, "../");
    g_autofree char *link = g_build_filename(folder, DUMMY_PLATFORM, NULL);
    transaction_link(project->transaction, link, target->str);
    launcher_only_remove_from_mirror(override, override->version, project);
}

bool launcher_only_has_only_hash(const Override *override, const LockFile *lock)
{
    g_autofree char *hash = launcher_only_hash(override->upstream);
    return lock_file_count_hashes(lock, override->address) == 1 &&
           lock_file_has_hash(lock, override->address, hash);
}

void launcher_only_apply(const Override *override, TerraformProject *project)
{
    LockFile *lock = project->lock;
    g_autofree char *saved = saved_entry_path(override);
    g_autofree char *entry = lock_file_entry_text(lock, override->address);
    if (!path_exists(saved))
        transaction_write(project->transaction, saved,
                          launcher_only_has_only_hash(override, lock) ? "" : entry, false);

    /* An entry that has this version and some hashes stays as it is. The caller adds our hash to
     * it. */
    g_autofree char *hash = launcher_only_hash(override->upstream);
    if (g_strcmp0(lock_file_version(lock, override->address), override->version) != 0 ||
        lock_file_count_hashes(lock, override->address) == 0)
        lock_file_pin(lock, override->address, override->version, hash);
    add_to_mirror(override, project);
}

void launcher_only_undo(const Override *override, TerraformProject *project)
{
    g_autofree char *saved = saved_entry_path(override);
    if (launcher_only_has_only_hash(override, project->lock)) {
        g_autofree char *entry = NULL;
        g_file_get_contents(saved, &entry, NULL, NULL);
        if (!lock_file_set_entry(project->lock, override->address, entry ? entry : ""))
            problems_refuse(&project->problems, NULL, "%s is damaged: remove it", saved);
    }
    transaction_prune(project->transaction, saved, ADDRESS_DEPTH + 3);
    launcher_only_remove_from_mirror(override, NULL, project);
}
