/* Finds Terragrunt's units and their working copies. */
#include "cli/terraform/terragrunt.h"

#include "cli/terraform/project.h"

#include <string.h>

#define CACHE_FOLDER ".terragrunt-cache"

static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, folder);
    return path_exists(path);
}

bool terragrunt_is_unit(const char *folder)
{
    /* A working copy has a terragrunt.hcl too, but only a working copy has the manifest. */
    return (has_file(folder, "terragrunt.hcl") || has_file(folder, "terragrunt.hcl.json")) &&
           !has_file(folder, ".terragrunt-module-manifest");
}

/* Working copies lie at varying depths, because Terragrunt copies the whole repository of a
 * source such as "repo//modules/vm". */
static void find_working_copies(const char *folder, GStrvBuilder *found)
{
    if (has_file(folder, LOCK_FILE) && has_file(folder, project_data_folder())) {
        g_strv_builder_add(found, folder);
        return;
    }

    g_auto(GStrv) names = path_list(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (**name != '.' && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            find_working_copies(path, found);
    }
}

GStrv terragrunt_working_copies(const char *unit)
{
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    g_autofree char *cache = g_build_filename(unit, CACHE_FOLDER, NULL);
    find_working_copies(cache, found);
    return g_strv_builder_end(found);
}

char *terragrunt_unit_of(const char *folder)
{
    const char *cache = g_strrstr(folder, "/" CACHE_FOLDER "/");
    return cache ? g_strndup(folder, cache - folder + strlen("/")) : NULL;
}
