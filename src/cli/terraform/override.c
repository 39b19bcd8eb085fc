/* Adds a launcher to an installed package, and takes it out again. */
#include "cli/terraform/override.h"

#include "cli/terraform/launcher-only.h"

#include <stdlib.h>
#include <string.h>

#if defined(__aarch64__)
const char native_platform[] = "linux_arm64";
#elif defined(__i386__)
const char native_platform[] = "linux_386";
#elif defined(__arm__)
const char native_platform[] = "linux_arm";
#elif defined(__powerpc64__)
const char native_platform[] = "linux_ppc64le";
#elif defined(__s390x__)
const char native_platform[] = "linux_s390x";
#elif defined(__riscv)
const char native_platform[] = "linux_riscv64";
#else
const char native_platform[] = "linux_amd64";
#endif

/* The address and the version come from the lock file and become parts of paths, so they must
 * not be able to lead out of the project. */
static bool is_well_formed(const char *address, const char *version)
{
    return g_regex_match_simple("^[^./\"\\\\][^/\"\\\\]*/[a-z]+/[a-z]+\\z", address, G_REGEX_RAW,
                                0) &&
           version && g_regex_match_simple("^[0-9][0-9A-Za-z.+-]*\\z", version, G_REGEX_RAW, 0);
}

/* A project runs guestip's own provider if that is the default for its version, or if the lock
 * file has the hash of a launcher-only package. That hash is how the choice is recorded. */
static bool runs_own_provider(const Override *override, const TerraformProject *project)
{
    if (!override->upstream->own_provider)
        return false;
    g_autofree char *hash = launcher_only_hash(override->upstream);
    return upstream_is_replaced(override->upstream, override->version) ||
           lock_file_has_hash(project->lock, override->address, hash);
}

Override *override_new(TerraformProject *project, const char *address, const char *version)
{
    const UpstreamProvider *upstream = upstream_find(address);
    if (!upstream)
        return NULL;
    if (!is_well_formed(address, version)) {
        problems_refuse(&project->problems, NULL,
                        LOCK_FILE ": the entry for %s has no valid address and version", address);
        return NULL;
    }

    const char *data = project_data_folder();
    Override *override = g_new0(Override, 1);
    override->upstream = upstream;
    override->address = g_strdup(address);
    override->version = g_strdup(version);
    override->is_own = runs_own_provider(override, project);
    override->folder = g_build_filename(data, "providers", address, version, native_platform, NULL);
    override->saved_folder = g_build_filename(data, "guestip/saved", address, NULL);

    g_autofree char *release = g_path_get_dirname(override->folder);
    project_refuse_links(project, release, ADDRESS_DEPTH + 2);
    project_refuse_links(project, override->saved_folder, ADDRESS_DEPTH + 2);

    g_autoptr(GError) error = NULL;
    override->package = package_read(override->folder, upstream, &error);
    if (!override->package) {
        problems_refuse(&project->problems, NULL, "%s", error->message);
        g_clear_pointer(&override, override_free);
    }
    return override;
}

void override_free(Override *override)
{
    g_clear_pointer(&override->package, package_free);
    g_free(override->address);
    g_free(override->version);
    g_free(override->folder);
    g_free(override->saved_folder);
    g_free(override);
}

static char *launcher_path(const Override *override)
{
    g_autofree char *name = launcher_name(override->upstream);
    return g_build_filename(override->folder, name, NULL);
}

static char *saved_link_path(const Override *override)
{
    return g_build_filename(override->saved_folder, override->version, native_platform, NULL);
}

static bool is_locked(const Override *override, const LockFile *lock)
{
    return lock && g_strcmp0(lock_file_version(lock, override->address), override->version) == 0;
}

bool override_has_upstream(const Override *override, const TerraformProject *project)
{
    const ProviderPackage *package = override->package;
    return package->has_upstream && is_locked(override, project->lock) &&
           (lock_file_accepts(project->lock, override->address, package->hash) ||
            lock_file_accepts(project->lock, override->address, package->upstream_hash));
}

bool override_is_applied(const Override *override, const TerraformProject *project)
{
    g_autofree char *path = launcher_path(override);
    g_autofree char *text = launcher_text(override->upstream, override->is_own);
    const char *hash = override->package->hash;
    return path_holds(path, text) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) &&
           lock_file_accepts(project->lock, override->address, hash) &&
           (!is_locked(override, project->unit_lock) ||
            lock_file_accepts(project->unit_lock, override->address, hash));
}

typedef void HashEdit(LockFile *lock, const char *address, const char *hash);

/* Edits the project's lock file and, in a Terragrunt working copy, the unit's too. */
static void edit_lock_files(const Override *override, TerraformProject *project, HashEdit *edit,
                            const char *hash)
{
    if (is_locked(override, project->lock))
        edit(project->lock, override->address, hash);
    if (is_locked(override, project->unit_lock))
        edit(project->unit_lock, override->address, hash);
}

/* A package that is a symbolic link lies in a cache or a mirror, which other projects use, so
 * the launcher must not go there. The files are copied, and not linked one by one, because a
 * later `init` may unpack the provider over them. */
static void replace_link_by_copy(const Override *override, FileTransaction *transaction)
{
    g_autofree char *shared = realpath(override->folder, NULL);
    g_autofree char *saved = saved_link_path(override);
    transaction_move(transaction, override->folder, saved, 0);

    GTree *files = override->package->files;
    for (GTreeNode *file = g_tree_node_first(files); file; file = g_tree_node_next(file)) {
        g_autofree char *from = g_build_filename(shared, g_tree_node_key(file), NULL);
        g_autofree char *to = g_build_filename(override->folder, g_tree_node_key(file), NULL);
        transaction_copy(transaction, from, to);
    }
}

/* If the upstream program has the launcher's own name, it is renamed first. */
static void install_launcher(const Override *override, const char *text,
                             FileTransaction *transaction)
{
    g_autofree char *path = launcher_path(override);
    g_autofree char *renamed = g_strconcat(path, RENAMED_SUFFIX, NULL);
    g_autofree char *saved = saved_link_path(override);
    const bool is_link = g_file_test(override->folder, G_FILE_TEST_IS_SYMLINK);

    if (is_link)
        replace_link_by_copy(override, transaction);
    else if (!override->package->has_launcher)
        transaction_remove(transaction, saved); /* `init` has installed the package anew */
    if (is_link || !override->package->has_launcher)
        transaction_move(transaction, path, renamed, 0);
    transaction_write(transaction, path, text, true);
}

void override_apply(const Override *override, TerraformProject *project)
{
    const ProviderPackage *package = override->package;
    g_autofree char *text = launcher_text(override->upstream, override->is_own);
    g_autofree char *hash = package_hash_with(package, override->upstream, text);

    install_launcher(override, text, project->transaction);
    if (package->has_upstream) {
        /* A lock file that `init` made from a package with our launcher lacks the upstream hash. */
        edit_lock_files(override, project, lock_file_add_hash, package->upstream_hash);
        launcher_only_remove_from_mirror(override, NULL, project);
    } else {
        launcher_only_apply(override, project);
    }

    edit_lock_files(override, project, lock_file_add_hash, hash);
    if (override->is_own) {
        g_autofree char *own_hash = launcher_only_hash(override->upstream);
        edit_lock_files(override, project, lock_file_add_hash, own_hash);
    }
}

static void remove_launcher(const Override *override, FileTransaction *transaction)
{
    g_autofree char *path = launcher_path(override);
    g_autofree char *renamed = g_strconcat(path, RENAMED_SUFFIX, NULL);
    g_autofree char *saved = saved_link_path(override);
    g_autofree char *target = g_file_read_link(saved, NULL);

    if (!override->package->has_launcher || g_file_test(override->folder, G_FILE_TEST_IS_SYMLINK)) {
        /* `init` has installed the package anew. */
    } else if (target) {
        transaction_link(transaction, override->folder, target);
    } else if (override->package->has_upstream) {
        transaction_remove(transaction, path);
        transaction_move(transaction, renamed, path, 0);
    } else {
        transaction_prune(transaction, path, ADDRESS_DEPTH + 4);
    }
    transaction_prune(transaction, saved, ADDRESS_DEPTH + 4);
}

void override_undo(const Override *override, TerraformProject *project)
{
    const ProviderPackage *package = override->package;
    if (override_has_upstream(override, project)) {
        g_autofree char *text = launcher_text(override->upstream, override->is_own);
        g_autofree char *hash = package_hash_with(package, override->upstream, text);
        if (package->has_launcher)
            edit_lock_files(override, project, lock_file_add_hash, package->upstream_hash);
        edit_lock_files(override, project, lock_file_remove_hash, hash);
    }
    if (override->upstream->own_provider) {
        g_autofree char *own_hash = launcher_only_hash(override->upstream);
        edit_lock_files(override, project, lock_file_remove_hash, own_hash);
        launcher_only_undo(override, project);
    }
    remove_launcher(override, project->transaction);
}
