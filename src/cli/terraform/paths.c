/* Small questions about files and folders, for which a failure is just a "no". */
#include "cli/terraform/paths.h"

#include <glib/gstdio.h>
#include <string.h>

bool path_exists(const char *path)
{
    GStatBuf status;
    return g_lstat(path, &status) == 0;
}

bool path_holds(const char *path, const char *text)
{
    GStatBuf status;
    g_autofree char *contents = NULL;
    return g_stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (size_t)status.st_size == strlen(text) &&
           g_file_get_contents(path, &contents, NULL, NULL) && strcmp(contents, text) == 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GStrv path_list(const char *folder)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}
