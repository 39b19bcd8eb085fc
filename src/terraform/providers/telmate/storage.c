/* Finding, storing and deleting a storage's files. */
#include "terraform/providers/telmate/storage.h"

#include <string.h>

char *storage_volume(const StorageFile *file)
{
    return g_strdup_printf("%s:iso/%s", file->storage, file->name);
}

const char *storage_volume_name(const char *volume)
{
    const char *slash = volume ? strchr(volume, '/') : NULL;

    return slash ? slash + 1 : "";
}

bool storage_find(ApiContext *context, const StorageFile *file, bool *exists, GError **error)
{
    g_autofree char *path =
        proxmox_path("nodes", file->node, "storage", file->storage, "content", NULL);
    g_autofree char *volume = storage_volume(file);
    g_autoptr(json_object) files =
        api_get_array(context, path, PARAMETERS("content", "iso"), error);

    *exists = false;
    for (size_t i = 0; files && i < json_object_array_length(files); i++) {
        json_object *entry = json_object_array_get_idx(files, i);

        if (g_strcmp0(json_member_string(entry, "volid"), volume) == 0)
            *exists = true;
    }
    return files != NULL;
}

/* Proxmox replaces other characters in the name of an upload, and the state would then lose the
 * file. */
static bool check_name(const StorageFile *file, GError **error)
{
    return g_regex_match_simple("^[-A-Za-z0-9_.]+\\z", file->name, 0, 0) ||
           api_fail(error, API_ERROR_FAILED,
                    "Proxmox would rename \"%s\". Choose a name of letters, digits and -_. alone.",
                    file->name);
}

bool storage_upload(ApiContext *context, const StorageFile *file, const char *local, GError **error)
{
    g_autofree char *path =
        proxmox_path("nodes", file->node, "storage", file->storage, "upload", NULL);
    const ProxmoxRequest request = { "POST", path, PARAMETERS("content", "iso"),
                                     .upload_path = local, .upload_name = file->name };

    return check_name(file, error) && api_run_task(context, &request, TASK_MUST_FINISH, error);
}

bool storage_delete(ApiContext *context, const StorageFile *file, GError **error)
{
    g_autofree char *volume = storage_volume(file);
    g_autofree char *path =
        proxmox_path("nodes", file->node, "storage", file->storage, "content", volume, NULL);
    bool exists;

    if (!storage_find(context, file, &exists, error))
        return false;
    return !exists || api_run_task(context, &(ProxmoxRequest){ "DELETE", .path = path },
                                   TASK_MUST_FINISH, error);
}
