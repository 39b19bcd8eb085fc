/* Finding, storing and deleting a storage's files. */
#include "terraform/providers/telmate/storage.h"

#include <string.h>

char *storage_volume(const StorageFile *file)
{
    return g_strdup_printf("%s:%s/%s", file->storage, file->content, file->name);
}

const char *storage_volume_name(const char *volume)
{
    const char *slash = volume ? strchr(volume, '/') : NULL;

    return slash ? slash + 1 : "";
}

bool validate_file_name(const TfValue *value, GError **error)
{
    const char *name = tf_get_nonempty(value, NULL);

    if (!name || g_regex_match_simple("^(?!\\.\\.?\\z)[^/[:cntrl:]]+\\z", name, 0, 0))
        return true;
    g_set_error(error, USAGE_ERROR, 0, "\"%s\" is not the name of a file alone", name);
    return false;
}

bool storage_find(Job *job, const StorageFile *file, int64_t *size, GError **error)
{
    g_autofree char *path =
        proxmox_path("nodes", file->node, "storage", file->storage, "content", NULL);
    g_autofree char *volume = storage_volume(file);
    g_autoptr(json_object) files = job_list(job, path, PARAMETERS("content", file->content), error);

    *size = -1;
    for (size_t i = 0; files && i < json_object_array_length(files); i++) {
        json_object *entry = json_object_array_get_idx(files, i);

        if (g_strcmp0(json_member_string(entry, "volid"), volume) == 0)
            *size = json_member_int(entry, "size", 0);
    }
    return files != NULL;
}

/* Proxmox would store other names under one that the state would not know. */
static bool check_name(const StorageFile *file, GError **error)
{
    return g_regex_match_simple("^[-A-Za-z0-9_.]+\\z", file->name, 0, 0) ||
           job_fail(error, JOB_FAILED,
                    "Proxmox would rename \"%s\". Choose a name of letters, digits and -_. alone.",
                    file->name);
}

bool storage_upload(Job *job, const StorageFile *file, const char *local, GError **error)
{
    g_autofree char *path =
        proxmox_path("nodes", file->node, "storage", file->storage, "upload", NULL);
    const ProxmoxRequest request = { "POST", path, PARAMETERS("content", file->content),
                                     .upload_path = local, .upload_name = file->name };

    return check_name(file, error) && job_run(job, &request, TASK_FINISHES, error);
}

bool storage_delete(Job *job, const StorageFile *file, GError **error)
{
    g_autofree char *volume = storage_volume(file);
    g_autofree char *path =
        proxmox_path("nodes", file->node, "storage", file->storage, "content", volume, NULL);
    int64_t size;

    if (!storage_find(job, file, &size, error))
        return false;
    return size < 0 ||
           job_run(job, &(ProxmoxRequest){ "DELETE", .path = path }, TASK_FINISHES, error);
}

bool file_resource_read(TfCall *call, GError **error)
{
    const FileResource *resource = call->resource->data;
    const StorageFile file = resource->locate(call->prior);
    Job job = job_begin(call);
    int64_t size;

    if (!storage_find(&job, &file, &size, error))
        return false;
    if (size < 0)
        tf_gone(call);
    return true;
}

bool file_resource_delete(TfCall *call, GError **error)
{
    const FileResource *resource = call->resource->data;
    const StorageFile file = resource->locate(call->prior);
    Job job = job_begin(call);

    return storage_delete(&job, &file, error);
}
