/* Finds the real Proxmox provider among those that `init` has installed for this project. Terraform
 * starts a provider in the project's folder, and has by then checked each installed package against
 * the lock file. */
#include "terraform/providers/front/installed-upstream.h"

#include <gio/gio.h>
#include <string.h>

#include "terraform/plugin/codec.h"
#include "terraform/providers/front/data-folder.h"

#define PROGRAM "terraform-provider-proxmox"

/* Matches an entry of the lock file. The groups are its address, its namespace and its version. */
static const char lock_entry_pattern[] = "^\\s*provider\\s+\"([^\"/]+/(bpg|telmate)/"
                                         "proxmox)\"\\s*\\{[^}]*?\\bversion\\s*=\\s*\"([^\"/]+)\"";

/* Gives the file's text, or "" if it cannot be read. */
static char *read_file(const char *path)
{
    char *text = NULL;

    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &text, NULL, NULL);
    return text ?: g_strdup("");
}

static bool is_launcher(const char *path)
{
    static const char opening[] = "#!/bin/sh\n# Starts a guestip provider";
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);

    return file && g_mapped_file_get_length(file) >= strlen(opening) &&
           memcmp(g_mapped_file_get_contents(file), opening, strlen(opening)) == 0;
}

/* Terraform starts the first file, by name, that has the provider's prefix. This finds the same
 * one, but skips a launcher that `guestip terraform use` has added. */
static char *find_program(const char *package)
{
    g_autoptr(GDir) files = g_dir_open(package, 0, NULL);
    char *first = NULL;

    for (const char *name = NULL; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(package, name, NULL);

        if (g_str_has_prefix(name, PROGRAM) && (!first || strcmp(path, first) < 0) &&
            !is_launcher(path)) {
            g_free(first);
            first = g_steal_pointer(&path);
        }
    }
    return first;
}

/* `init` installs a release for one platform, this machine's. */
static char *find_release(const char *address, const char *version)
{
    g_autofree char *release = g_build_filename(data_folder(), "providers", address, version, NULL);
    g_autoptr(GDir) platforms = g_dir_open(release, 0, NULL);

    for (const char *name = NULL; platforms && (name = g_dir_read_name(platforms));) {
        g_autofree char *package = g_build_filename(release, name, NULL);

        if (g_str_has_prefix(name, "linux_") && g_file_test(package, G_FILE_TEST_IS_DIR))
            return find_program(package);
    }
    return NULL;
}

static bool folder_matches(const char *folder, const char *pattern)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);

    for (const char *name = NULL; files && (name = g_dir_read_name(files));) {
        if (!g_regex_match_simple("\\.(tf|tofu)(\\.json)?$", name, G_REGEX_RAW, 0))
            continue;

        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *text = read_file(path);

        if (g_regex_match_simple(pattern, text, G_REGEX_RAW, 0))
            return true;
    }
    return false;
}

/* Tells whether the text of the root module, or of any module that it calls, has the pattern. */
static bool configuration_matches(const char *pattern)
{
    g_autofree char *path = g_build_filename(data_folder(), "modules", "modules.json", NULL);
    g_autofree char *text = read_file(path);
    g_autoptr(TfValue) manifest = NULL;

    tf_value_from_json(text, strlen(text), &manifest, NULL);
    for (size_t i = 0; i < tf_count(manifest, "Modules"); i++) {
        const char *folder = tf_get_string(tf_item(manifest, "Modules", i), "Dir");

        if (folder && folder_matches(folder, pattern))
            return true;
    }
    return folder_matches(".", pattern);
}

/* Fails with advice if the project has bpg's resources, since Terraform itself would say only that
 * their type is not supported. A comment can mislead this search, so it never fails a project that
 * also names a resource of our own provider with Telmate's schema. */
static bool check_bpg_is_not_needed(bool is_locked, GError **error)
{
    if (!configuration_matches("proxmox_(virtual_environment_|download_file)") ||
        configuration_matches("proxmox_(vm_qemu|cloud_init_disk)"))
        return true;

    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                "this project needs the real bpg/proxmox, which guestip stands in front of. %s",
                is_locked ? "Run `guestip terraform use` again."
                          : "Add the line  bpg = { source = \"bpg/proxmox\" }  to "
                            "required_providers, and run `init`.");
    return false;
}

bool installed_upstream_find(const char **name, char **path, GError **error)
{
    g_autofree char *lock = read_file(".terraform.lock.hcl");
    g_autoptr(GRegex) regex =
        g_regex_new(lock_entry_pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *found = NULL;
    bool bpg_is_locked = false;

    for (g_regex_match(regex, lock, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) groups = g_match_info_fetch_all(match);
        g_autofree char *program = find_release(groups[1], groups[3]);

        bpg_is_locked |= g_str_equal(groups[2], "bpg");
        if (program && found && !g_str_equal(*name, groups[2])) {
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                        "terraform.local/guestip/proxmox cannot stand in front of both bpg/proxmox "
                        "and Telmate/proxmox. Name those two as the resources' sources, and run "
                        "`guestip terraform use`.");
            return false;
        }
        if (program && !found) {
            *name = g_intern_string(groups[2]);
            found = g_steal_pointer(&program);
        }
    }
    *path = g_steal_pointer(&found);
    return *path || check_bpg_is_not_needed(bpg_is_locked, error);
}
