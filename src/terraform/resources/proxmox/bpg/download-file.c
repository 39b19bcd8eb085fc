/* proxmox_download_file: an image that a node fetches for itself. */
#include "terraform/resources/proxmox/resources.h"
#include "terraform/resources/proxmox/storage.h"

#define FIXED (TF_OPTIONAL | TF_REPLACES)

static bool validate_url(const TfValue *value, GError **error)
{
    if (g_regex_match_simple("^https?://.", tf_get_string(value, NULL), 0, 0))
        return true;
    g_set_error(error, USAGE_ERROR, 0, "the URL does not start with http:// or https://");
    return false;
}

static const TfAttribute download_attributes[] = {
    { "id", &tf_string, TF_COMPUTED | TF_KEEPS_STATE, .doc = "The volume: `STORAGE:TYPE/NAME`." },
    { "node_name", &tf_string, TF_REQUIRED | TF_REPLACES, .doc = "The node." },
    { "datastore_id", &tf_string, TF_REQUIRED | TF_REPLACES, .doc = "The storage." },
    { "content_type", &tf_string, TF_REQUIRED | TF_REPLACES, .one_of = "import,iso,vztmpl",
      .doc = "What the file is stored as." },
    { "url", &tf_string, TF_REQUIRED | TF_REPLACES, .validate = validate_url,
      .doc = "Where the node fetches it." },
    { "file_name", &tf_string, FIXED | TF_COMPUTED | TF_KEEPS_STATE, .validate = validate_file_name,
      .doc = "By default the name that the URL's server gives." },
    { "checksum", &tf_string, FIXED, .doc = "What the download must have, in hex." },
    { "checksum_algorithm", &tf_string, FIXED, .one_of = "md5,sha1,sha224,sha256,sha384,sha512",
      .doc = "Needed with `checksum`." },
    { "decompression_algorithm", &tf_string, FIXED, .one_of = "bz2,gz,lzo,zst",
      .doc = "Unpacks the download." },
    { "verify", &tf_bool, TF_OPTIONAL | TF_COMPUTED, .default_text = "true",
      .doc = "Whether the node checks the URL's certificate." },
    { "overwrite", &tf_bool, TF_OPTIONAL | TF_COMPUTED, .default_text = "true",
      .doc = "Whether the file is replaced when its size is no longer the URL's. A file that was "
             "unpacked is not compared." },
    { "overwrite_unmanaged", &tf_bool, TF_OPTIONAL | TF_COMPUTED, .default_text = "false",
      .doc = "Whether a file of that name is deleted first, or is an error." },
    { "upload_timeout", &tf_int, TF_OPTIONAL | TF_COMPUTED, .default_text = "600",
      .doc = "In seconds." },
    { "size", &tf_int, TF_COMPUTED | TF_KEEPS_STATE, .doc = "In bytes." },
    { 0 },
};

static StorageFile stored_file(const TfValue *state)
{
    return (StorageFile){
        tf_get_string(state, "node_name"),
        tf_get_string(state, "datastore_id"),
        tf_get_string(state, "content_type"),
        tf_get_string(state, "file_name") ?: "",
    };
}

static const char *verify_text(const TfValue *state)
{
    return tf_get_bool(state, "verify") ? "1" : "0";
}

static json_object *query_url(Job *job, const TfValue *state, GError **error)
{
    g_autofree char *path =
        proxmox_path("nodes", tf_get_string(state, "node_name"), "query-url-metadata", NULL);

    return job_get(
        job, path,
        PARAMETERS("url", tf_get_string(state, "url"), "verify-certificates", verify_text(state)),
        error);
}

static bool validate_download(TfCall *call, GError **error)
{
    const bool has_sum = !tf_is_null(call->config, "checksum");

    if (has_sum == !tf_is_null(call->config, "checksum_algorithm") ||
        tf_is_unknown(call->config, "checksum") ||
        tf_is_unknown(call->config, "checksum_algorithm"))
        return true;
    return tf_error(call, has_sum ? "checksum" : "checksum_algorithm", "Incomplete checksum",
                    "checksum and checksum_algorithm go together.");
}

static bool plan_download(TfCall *call, GError **error)
{
    if (!call->prior || tf_will_replace(call) || !tf_get_bool(call->state, "overwrite") ||
        tf_get_nonempty(call->state, "decompression_algorithm"))
        return true;

    Job job = job_begin(call);
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_object) remote = query_url(&job, call->prior, &failure);
    const int64_t stored = tf_get_int(call->prior, "size");
    const int64_t size = json_member_int(remote, "size", stored);

    if (failure) {
        tf_warning(call, "url", "Cannot compare the file with its URL",
                   "%s With overwrite = false it is not compared.", failure->message);
    } else if (size != stored) {
        tf_warning(call, "url", "The file is downloaded again",
                   "It has %" G_GINT64_FORMAT " bytes on the storage and %" G_GINT64_FORMAT
                   " at the URL. With overwrite = false it would stay.",
                   stored, size);
        tf_set_unknown(call->state, "size");
        tf_require_replace(call, "size");
    }
    return true;
}

static bool choose_name(Job *job, GError **error)
{
    TfValue *state = job->call->state;

    if (tf_get_nonempty(state, "file_name"))
        return true;

    g_autoptr(json_object) remote = query_url(job, state, error);

    if (!remote)
        return tf_blame(job->call, "url");
    tf_set_string(state, "file_name", json_member_string(remote, "filename"));
    return tf_get_nonempty(state, "file_name") ||
           tf_error(job->call, "url", "The URL gives no file name", "Set file_name.");
}

static bool make_room(Job *job, const StorageFile *file, GError **error)
{
    int64_t size;

    if (!storage_find(job, file, &size, error))
        return tf_blame(job->call, "datastore_id");
    if (size < 0)
        return true;
    if (tf_get_bool(job->call->state, "overwrite_unmanaged"))
        return storage_delete(job, file, error);
    return tf_error(job->call, "file_name", "The file exists",
                    "%s has a file %s that this resource did not make. overwrite_unmanaged = true "
                    "would replace it.",
                    file->storage, file->name);
}

static const char *attribute_at_fault(const Job *job, const GError *error)
{
    static const char *const parameters[][2] = {
        { "filename", "file_name" },
        { "content", "content_type" },
        { "compression", "decompression_algorithm" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(parameters); i++) {
        if (g_str_equal(job->refused, parameters[i][0]))
            return parameters[i][1];
    }
    return g_pattern_match_simple("*checksum mismatch*", error->message) ? "checksum" : "url";
}

static bool create_download(TfCall *call, GError **error)
{
    Job job = job_begin(call);
    TfValue *state = call->state;
    int64_t size;

    job_limit(&job, (TimeLimit){ tf_get_int(state, "upload_timeout"), "upload_timeout" });
    if (!choose_name(&job, error))
        return false;

    const StorageFile file = stored_file(state);
    g_autofree char *volume = storage_volume(&file);
    g_autofree char *path =
        proxmox_path("nodes", file.node, "storage", file.storage, "download-url", NULL);
    const char *const *parameters =
        PARAMETERS("url", tf_get_string(state, "url"), "content", file.content, "filename",
                   file.name, "checksum", tf_get_nonempty(state, "checksum"), "checksum-algorithm",
                   tf_get_nonempty(state, "checksum_algorithm"), "compression",
                   tf_get_nonempty(state, "decompression_algorithm"), "verify-certificates",
                   verify_text(state));

    if (!storage_check_api_name(&file, error))
        return tf_blame(call, "file_name");
    if (!make_room(&job, &file, error))
        return false;
    if (!job_run(&job, &(ProxmoxRequest){ "POST", path, .parameters = parameters }, TASK_STOPPABLE,
                 error))
        return tf_blame(call, attribute_at_fault(&job, *error));
    tf_set_string(state, "id", volume);
    tf_keep_state(call);
    if (!storage_confirm(&job, &file, &size, error))
        return false;
    tf_set_int(state, "size", size);
    return true;
}

static const FileResource download_file = { stored_file, .size_attribute = "size" };

#define DOWNLOAD_RESOURCE(type_name) \
    { \
        .name = type_name, \
        .doc = "A file that a node downloads to its storage, such as a cloud image.", \
        .attributes = download_attributes, .validate = validate_download, .plan = plan_download, \
        .create = create_download, .read = file_resource_read, .delete = file_resource_delete, \
        .roll_back = file_resource_delete, .data = &download_file, \
    }

const TfResource bpg_download_file_resource =
    DOWNLOAD_RESOURCE("proxmox_virtual_environment_download_file");
const TfResource bpg_short_download_file_resource = DOWNLOAD_RESOURCE("proxmox_download_file");
