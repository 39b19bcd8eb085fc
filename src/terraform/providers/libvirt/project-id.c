/* The identity of the Terraform project that the provider runs in. */
#include "terraform/providers/libvirt/project-id.h"

#include <glib.h>

/* Terraform does not tell a provider its workspace, so this looks where Terraform does. */
static char *current_workspace(void)
{
    const char *chosen = g_getenv("TF_WORKSPACE");
    const char *folder = g_getenv("TF_DATA_DIR");
    g_autofree char *path =
        g_build_filename(folder && *folder ? folder : ".terraform", "environment", NULL);
    char *selected = NULL;

    if (chosen && *chosen)
        return g_strdup(chosen);
    if (g_file_get_contents(path, &selected, NULL, NULL))
        return g_strstrip(selected);
    return g_strdup("default");
}

static void *make_project_id(void *unused)
{
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *workspace = current_workspace();
    g_autofree char *text = g_strjoin("\n", g_get_host_name(), workspace, real_folder, NULL);

    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

const char *project_id(void)
{
    static GOnce once = G_ONCE_INIT;

    return g_once(&once, make_project_id, NULL);
}

static void *make_run_id(void *unused)
{
    return g_uuid_string_random();
}

const char *project_run_id(void)
{
    static GOnce once = G_ONCE_INIT;

    return g_once(&once, make_run_id, NULL);
}
