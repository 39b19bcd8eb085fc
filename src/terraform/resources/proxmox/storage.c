/* Finding, storing and deleting a storage's files. */
#include "terraform/resources/proxmox/storage.h"

#include "terraform/resources/proxmox/ssh.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Proxmox leaves snippets and backups out of the list, silently, for a user who does not manage the
 * storage. Reading its definition takes the same privilege, and is refused aloud. */
static bool confirm_absence(Job *job, const StorageFile *file, GError **error)
{
    if (storage_takes_by_api(file->content))
        return true;

    g_autofree char *path = proxmox_path("storage", file->storage, NULL);
    g_autoptr(json_object) definition = job_get(job, path, NULL, error);

    if (!definition)
        g_prefix_error(error, "Cannot tell whether %s has %s. ", file->storage, file->name);
    return definition != NULL;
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
    return files && (*size >= 0 || confirm_absence(job, file, error));
}

bool storage_confirm(Job *job, const StorageFile *file, int64_t *size, GError **error)
{
    enum {
        ROUNDS = 15 /* about 2 s, for storage that nodes share */
    };

    for (unsigned round = 0; storage_find(job, file, size, error);) {
        if (*size >= 0)
            return true;
        if (round == ROUNDS) {
            return job_fail(error, JOB_FAILED,
                            "The file was stored, but %s does not list \"%s\" as %s. Proxmox "
                            "lists only names that suit the content.",
                            file->storage, file->name, file->content);
        }
        if (!job_pause(job, &round, error))
            return false;
    }
    return false;
}

bool storage_takes_by_api(const char *content)
{
    return g_strv_contains(PARAMETERS("iso", "vztmpl", "import"), content);
}

bool storage_check_api_name(const StorageFile *file, GError **error)
{
    return g_regex_match_simple("^[-A-Za-z0-9_.]+\\z", file->name, 0, 0) ||
           job_fail(error, JOB_FAILED,
                    "Proxmox would rename \"%s\". Choose a name of letters, digits and -_. alone.",
                    file->name);
}

static bool upload_by_api(Job *job, const StorageFile *file, const char *local, GError **error)
{
    g_autofree char *path =
        proxmox_path("nodes", file->node, "storage", file->storage, "upload", NULL);
    const ProxmoxRequest request = { "POST", path, PARAMETERS("content", file->content),
                                     .upload_path = local, .upload_name = file->name };

    return storage_check_api_name(file, error) && job_run(job, &request, TASK_FINISHES, error);
}

static char *find_folder(Job *job, const StorageFile *file, GError **error)
{
    g_autofree char *path = proxmox_path("storage", file->storage, NULL);
    g_autoptr(json_object) storage = job_get(job, path, NULL, error);

    if (!storage)
        return NULL;

    const char *root = json_member_string(storage, "path");
    const char *listed = json_member_string(storage, "content") ?: "";
    g_auto(GStrv) contents = g_strsplit(listed, ",", -1);

    if (!root || root[0] != '/' || !g_strv_contains((const char *const *)contents, file->content)) {
        job_fail(error, JOB_FAILED,
                 "The storage %s does not hold %s, only: %s. Add that content to it under "
                 "Datacenter, Storage.",
                 file->storage, file->content, listed);
        return NULL;
    }
    return g_build_filename(root, g_str_equal(file->content, "backup") ? "dump" : file->content,
                            NULL);
}

static bool upload_by_ssh(Job *job, const StorageFile *file, const char *local, const char *mode,
                          GError **error)
{
    /* Takes the folder, name, mode and size. A lost connection looks like the end of the input, so
     * only the size tells that all has arrived. What cannot be renamed into place is copied there
     * by tee, the one command that the usual sudoers entry allows for this. */
    static const char script[] =
        "[ -d \"$1\" ] || privileged mkdir -p \"$1\"\n"
        "if [ -w \"$1\" ] && [ ! -L \"$1/$2\" ] && { [ -O \"$1/$2\" ] || [ ! -e \"$1/$2\" ]; }\n"
        "then stage=$1\n"
        "else stage=${TMPDIR:-/tmp}\n"
        "fi\n"
        "part=$(mktemp \"$stage/.guestip-XXXXXX\")\n"
        "trap 'rm -f \"$part\"' EXIT\n"
        "trap 'exit 1' HUP INT PIPE TERM\n"
        "cat >\"$part\"\n"
        "[ \"$(wc -c <\"$part\")\" = \"$4\" ] || { echo \"The file did not arrive whole.\"; exit "
        "1; }\n"
        "if [ \"$stage\" = \"$1\" ]\n"
        "then chmod --reference=\"$1/$2\" \"$part\" 2>/dev/null || chmod =rw \"$part\"\n"
        "  mv -fT \"$part\" \"$1/$2\"\n"
        "elif [ -w \"$1/$2\" ]\n"
        "then cat \"$part\" >\"$1/$2\"\n"
        "else privileged /usr/bin/tee \"$1/$2\" <\"$part\" >/dev/null\n"
        "fi\n"
        "[ -z \"$3\" ] || chmod \"$3\" \"$1/$2\" 2>/dev/null || privileged chmod \"$3\" "
        "\"$1/$2\"\n";
    g_autofree char *folder = find_folder(job, file, error);

    if (!folder)
        return false;

    struct stat status;
    const int input = stat(local, &status) == 0 ? open(local, O_RDONLY | O_CLOEXEC) : -1;

    if (input < 0)
        return job_fail(error, JOB_FAILED, "Cannot open %s: %s.", local, g_strerror(errno));

    g_autofree char *size = g_strdup_printf("%jd", (intmax_t)status.st_size);
    const bool sent = ssh_run_script(
        job, file->node, script, PARAMETERS(folder, file->name, mode ?: "", size), input, error);

    close(input);
    return sent;
}

bool storage_upload(Job *job, const StorageFile *file, const char *path, const char *mode,
                    GError **error)
{
    if (storage_takes_by_api(file->content))
        return upload_by_api(job, file, path, error);
    return upload_by_ssh(job, file, path, mode, error);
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
    else if (resource->size_attribute)
        tf_set_int(call->state, resource->size_attribute, size);
    return true;
}

bool file_resource_delete(TfCall *call, GError **error)
{
    const FileResource *resource = call->resource->data;
    const StorageFile file = resource->locate(call->prior);
    Job job = job_begin(call);

    return storage_delete(&job, &file, error);
}
