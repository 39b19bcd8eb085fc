/* The folder into which `init` has unpacked one release of a provider, and its hashes. */
#include "cli/terraform/package.h"

#include <string.h>

#define SHA256_SIZE 32

static int compare_paths(const void *a, const void *b, void *unused)
{
    return strcmp(a, b);
}

static GTree *files_new(void)
{
    return g_tree_new_full(compare_paths, NULL, g_free, g_free);
}

static void rename_file(GTree *files, const char *from, const char *to)
{
    char *sum = g_strdup(g_tree_lookup(files, from));
    if (g_tree_remove(files, from))
        g_tree_replace(files, g_strdup(to), sum);
}

/* Terraform's "h1" hash is the SHA-256 of what sha256sum would print for the sorted files. */
static char *hash_files(GTree *files)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (GTreeNode *file = g_tree_node_first(files); file; file = g_tree_node_next(file)) {
        g_autofree char *line = g_strdup_printf("%s  %s\n", (char *)g_tree_node_value(file),
                                                (char *)g_tree_node_key(file));
        g_checksum_update(checksum, (const guchar *)line, -1);
    }

    guint8 digest[SHA256_SIZE];
    gsize size = sizeof digest;
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *encoded = g_base64_encode(digest, size);
    return g_strconcat("h1:", encoded, NULL);
}

typedef struct {
    ProviderPackage *package;
    const char *folder;
    const char *launcher_name;
} Scan;

static bool scan_file(const Scan *scan, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(scan->folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s is not a regular file", path);
        return false;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return false;

    const char *contents = g_mapped_file_get_contents(file);
    const size_t size = g_mapped_file_get_length(file);
    g_tree_replace(scan->package->files, g_strdup(name),
                   g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)contents, size));

    if (strcmp(name, scan->launcher_name) == 0 && launcher_recognise(contents, size))
        scan->package->has_launcher = true;
    else if (g_str_has_prefix(name, scan->launcher_name))
        scan->package->has_upstream = true;
    return true;
}

static bool scan_folder(const Scan *scan, const char *subfolder, GError **error)
{
    g_autofree char *folder = g_build_filename(scan->folder, subfolder, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return false;

    for (const char *entry = NULL; (entry = g_dir_read_name(entries));) {
        g_autofree char *name = g_build_filename(subfolder, entry, NULL);
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        const bool is_folder =
            g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
        if (!(is_folder ? scan_folder(scan, name, error) : scan_file(scan, name, error)))
            return false;
    }
    return true;
}

ProviderPackage *package_read(const char *folder, const UpstreamProvider *upstream, GError **error)
{
    g_autofree char *name = launcher_name(upstream);
    g_autofree char *renamed = g_strconcat(name, RENAMED_SUFFIX, NULL);
    ProviderPackage *package = g_new0(ProviderPackage, 1);
    package->files = files_new();

    const Scan scan = { package, folder, name };
    if (g_file_test(folder, G_FILE_TEST_IS_DIR) && !scan_folder(&scan, "", error)) {
        package_free(package);
        return NULL;
    }

    package->hash = hash_files(package->files);
    if (package->has_launcher)
        g_tree_remove(package->files, name);
    rename_file(package->files, renamed, name);
    package->upstream_hash = hash_files(package->files);
    return package;
}

void package_free(ProviderPackage *package)
{
    g_tree_unref(package->files);
    g_free(package->hash);
    g_free(package->upstream_hash);
    g_free(package);
}

static gboolean copy_file_entry(void *name, void *sum, void *files)
{
    g_tree_replace(files, g_strdup(name), g_strdup(sum));
    return false;
}

char *package_hash_with(const ProviderPackage *package, const UpstreamProvider *upstream,
                        const char *launcher)
{
    g_autofree char *name = launcher_name(upstream);
    g_autofree char *renamed = g_strconcat(name, RENAMED_SUFFIX, NULL);
    g_autoptr(GTree) files = files_new();
    if (package)
        g_tree_foreach(package->files, copy_file_entry, files);

    rename_file(files, name, renamed);
    g_tree_replace(files, g_strdup(name),
                   g_compute_checksum_for_string(G_CHECKSUM_SHA256, launcher, -1));
    return hash_files(files);
}
