/* proxmox_virtual_environment_file: a local file, a URL or a text, put on a node's storage. */
#include "terraform/resources/images/download.h"
#include "terraform/resources/proxmox/resources.h"
#include "terraform/resources/proxmox/scratch.h"
#include "terraform/resources/proxmox/storage.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define FIXED (TF_OPTIONAL | TF_REPLACES)

static bool validate_mode(const TfValue *value, GError **error)
{
    const char *mode = tf_get_nonempty(value, NULL);

    if (!mode || g_regex_match_simple("^[0-7]{3,4}\\z", mode, 0, 0))
        return true;
    g_set_error(error, USAGE_ERROR, 0, "\"%s\" is not a mode in octal, such as 0700", mode);
    return false;
}

static const TfAttribute source_file_attributes[] = {
    { "path", &tf_string, TF_REQUIRED | TF_REPLACES, .doc = "A local file, or an http(s) URL." },
    { "file_name", &tf_string, FIXED, .validate = validate_file_name,
      .doc = "The name to store it under; by default the end of `path`." },
    { "checksum", &tf_string, FIXED, .doc = "The SHA-256 that it must have, in hex." },
    { "insecure", &tf_bool, FIXED, .doc = "Accepts any certificate for the URL." },
    NOT_BUILT_ROW("changed", &tf_bool),
    NOT_BUILT_ROW("min_tls", &tf_string),
    { 0 },
};

static const TfAttribute source_raw_attributes[] = {
    { "data", &tf_string, TF_REQUIRED | TF_REPLACES, .doc = "The file's content." },
    { "file_name", &tf_string, TF_REQUIRED | TF_REPLACES, .validate = validate_file_name,
      .doc = "Its name." },
    { "resize", &tf_int, FIXED, .max = 1 << 30, .doc = "Pads it with spaces to this many bytes." },
    { 0 },
};

static const TfAttribute file_attributes[] = {
    LEGACY_ID_ROW("The volume: `STORAGE:TYPE/NAME`."),
    { "node_name", &tf_string, TF_REQUIRED | TF_REPLACES, .doc = "The node." },
    { "datastore_id", &tf_string, TF_REQUIRED | TF_REPLACES, .doc = "The storage." },
    { "content_type", &tf_string, FIXED | TF_COMPUTED,
      .one_of = "backup,import,iso,snippets,vztmpl",
      .doc = "By default from the name's ending. `snippets` and `backup` go by SSH." },
    { "source_file", TF_BLOCK_LIST(source_file_attributes), TF_OPTIONAL | TF_COUNT_REPLACES,
      .max_items = 1, .conflicts = "source_raw", .doc = "A file to upload." },
    { "source_raw", TF_BLOCK_LIST(source_raw_attributes), TF_OPTIONAL | TF_COUNT_REPLACES,
      .max_items = 1, .doc = "A text to store." },
    { "file_mode", &tf_string, FIXED, .validate = validate_mode,
      .doc = "The mode, in octal, of a file that goes by SSH." },
    { "overwrite", &tf_bool, TF_OPTIONAL, .default_text = "true",
      .doc = "Whether a file of that name is overwritten, with a warning, or is an error." },
    { "timeout_upload", &tf_int, TF_OPTIONAL, .default_text = "1800", .doc = "In seconds." },
    { "upload_mode", &tf_string, TF_OPTIONAL | TF_NOT_BUILT, .default_text = "stream",
      .doc = "A stream needs no sudo either, where the user may write to the folder." },
    { "file_name", &tf_string, TF_COMPUTED, .doc = "The name on the storage." },
    { "file_size", &tf_int, TF_COMPUTED, .doc = "The size of a `source_file`, in bytes." },
    { "file_modification_date", &tf_string, TF_COMPUTED,
      .doc = "When a local `source_file` had last changed." },
    { "file_tag", &tf_string, TF_COMPUTED, .doc = "That time and the size, as one text." },
    { 0 },
};

static bool is_url(const char *path)
{
    return path && (g_str_has_prefix(path, "http://") || g_str_has_prefix(path, "https://"));
}

static char *choose_name(const TfValue *state)
{
    const char *path = tf_get_string(state, "source_file.0.path") ?: "";
    const char *given = tf_get_nonempty(state, "source_raw.0.file_name")
                            ?: tf_get_nonempty(state, "source_file.0.file_name");
    g_autoptr(GUri) url = is_url(path) ? g_uri_parse(path, G_URI_FLAGS_NONE, NULL) : NULL;

    return given ? g_strdup(given) : g_path_get_basename(url ? g_uri_get_path(url) : path);
}

static const char *guess_content(const char *name)
{
    static const char *const endings[][2] = {
        { "\\.tar\\.(gz|xz|zst)$", "vztmpl" },
        { "\\.(qcow2|raw|vmdk)$", "import" },
        { "\\.(img|iso)$", "iso" },
        { "\\.ya?ml$", "snippets" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_regex_match_simple(endings[i][0], name, G_REGEX_CASELESS, 0))
            return endings[i][1];
    }
    return NULL;
}

static StorageFile stored_file(const TfValue *state)
{
    return (StorageFile){
        tf_get_string(state, "node_name"),
        tf_get_string(state, "datastore_id"),
        tf_get_string(state, "content_type") ?: "",
        storage_volume_name(tf_get_string(state, "id")),
    };
}

static bool write_raw(TfCall *call, Scratch *scratch, GError **error)
{
    const char *data = tf_get_string(call->state, "source_raw.0.data") ?: "";
    const size_t length = strlen(data);
    const size_t size = tf_get_int(call->state, "source_raw.0.resize") ?: (int64_t)length;

    if (size < length) {
        return tf_error(call, "source_raw.0.resize", "The data is too long",
                        "It has %zu bytes, which cannot be padded to %zu.", length, size);
    }

    g_autofree char *padding = g_strnfill(size - length, ' ');

    return scratch_write(data, length, scratch, error) &&
           scratch_write(padding, size - length, scratch, error);
}

/* Puts what is not a local file yet into one. */
static bool fetch_source(Job *job, Scratch **scratch, GError **error)
{
    TfCall *call = job->call;
    const char *path = tf_get_string(call->state, "source_file.0.path");

    if (path && !is_url(path))
        return true;
    *scratch = scratch_new(job, error);
    if (!*scratch)
        return false;
    if (!path)
        return write_raw(call, *scratch, error);
    return download(path, tf_get_bool(call->state, "source_file.0.insecure"),
                    &(ByteSink){ .write = scratch_write, .data = *scratch }, job->cancellable,
                    error) ||
           tf_blame(call, "source_file.0.path");
}

static bool verify_checksum(TfCall *call, const char *path)
{
    const char *expected = tf_get_nonempty(call->state, "source_file.0.checksum");

    if (!expected)
        return true;

    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    FILE *file = fopen(path, "re");
    unsigned char chunk[65536];

    if (!file)
        return tf_error(call, "source_file.0.path", "Cannot read the file", "%s.",
                        g_strerror(errno));
    for (size_t size; (size = fread(chunk, 1, sizeof(chunk), file)) > 0;)
        g_checksum_update(sum, chunk, (gssize)size);
    fclose(file);

    return g_ascii_strcasecmp(expected, g_checksum_get_string(sum)) == 0 ||
           tf_error(call, "source_file.0.checksum", "The checksum differs",
                    "The file's SHA-256 is %s. Nothing was uploaded.", g_checksum_get_string(sum));
}

static bool describe_source(TfCall *call, const char *path)
{
    const char *source = tf_get_string(call->state, "source_file.0.path");
    struct stat status;

    if (!source)
        return true;
    if (stat(path, &status) != 0)
        return tf_error(call, "source_file.0.path", "Cannot read the file", "%s: %s.", path,
                        g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return tf_error(call, "source_file.0.path", "Cannot read the file", "%s is no plain file.",
                        path);
    tf_set_int(call->state, "file_size", status.st_size);
    if (is_url(source))
        return true;

    g_autoptr(GDateTime) changed = g_date_time_new_from_unix_utc(status.st_mtime);
    g_autofree char *date = changed ? g_date_time_format_iso8601(changed) : NULL;
    g_autofree char *tag =
        g_strdup_printf("%jx-%jx", (uintmax_t)status.st_mtime, (uintmax_t)status.st_size);

    tf_set_string(call->state, "file_modification_date", date);
    tf_set_string(call->state, "file_tag", tag);
    return true;
}

static bool check_destination(Job *job, const StorageFile *file, GError **error)
{
    TfCall *call = job->call;
    int64_t size;

    if (!file->content) {
        return tf_error(call, "content_type", "The type of content is not known",
                        "The name \"%s\" does not tell it. Set content_type.", file->name);
    }
    if (tf_get_nonempty(call->state, "file_mode") && storage_takes_by_api(file->content)) {
        tf_warning(call, "file_mode", "file_mode has no effect",
                   "Proxmox itself chooses the mode of %s content.", file->content);
    }
    if (!storage_find(job, file, &size, error))
        return tf_blame(call, "datastore_id");
    if (size < 0)
        return true;

    g_autofree char *volume = storage_volume(file);

    if (!tf_get_bool(call->state, "overwrite"))
        return tf_error(call, "overwrite", "The file exists", "%s is there already.", volume);
    tf_warning(call, NULL, "A file is overwritten", "%s was there already.", volume);
    return true;
}

static bool create_file(TfCall *call, GError **error)
{
    Job job = job_begin(call);
    g_autofree char *name = choose_name(call->state);
    g_autofree char *content =
        g_strdup(tf_get_nonempty(call->state, "content_type") ?: guess_content(name));
    const StorageFile file = { tf_get_string(call->state, "node_name"),
                               tf_get_string(call->state, "datastore_id"), content, name };
    g_autoptr(Scratch) scratch = NULL;
    int64_t size;

    job_limit(&job, (TimeLimit){ tf_get_int(call->state, "timeout_upload"), "timeout_upload" });
    if (!check_destination(&job, &file, error) || !fetch_source(&job, &scratch, error))
        return false;

    const char *path = scratch ? scratch->path : tf_get_string(call->state, "source_file.0.path");
    g_autofree char *volume = storage_volume(&file);

    if (!describe_source(call, path) || !verify_checksum(call, path) ||
        !storage_upload(&job, &file, path, tf_get_nonempty(call->state, "file_mode"), error))
        return false;
    tf_set_string(call->state, "id", volume);
    tf_set_string(call->state, "content_type", content);
    tf_set_string(call->state, "file_name", name);
    tf_keep_state(call);
    return storage_confirm(&job, &file, &size, error);
}

static bool plan_file(TfCall *call, GError **error)
{
    if (call->prior || !tf_is_empty(call->config, "source_file") ||
        !tf_is_empty(call->config, "source_raw"))
        return true;
    return tf_error(call, NULL, "The file has no source", "Add source_file or source_raw.");
}

static bool import_file(TfCall *call, GError **error)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^([^/]+)/(([^:/]+):([^/]+)/.+)$", call->import_id, 0, 0);

    if (g_strv_length(parts) < 5) {
        return tf_error(call, NULL, "Invalid import id", "\"%s\" is not NODE/STORAGE:TYPE/NAME.",
                        call->import_id);
    }
    tf_set_string(call->state, "node_name", parts[1]);
    tf_set_string(call->state, "id", parts[2]);
    tf_set_string(call->state, "datastore_id", parts[3]);
    tf_set_string(call->state, "content_type", parts[4]);
    tf_set_string(call->state, "file_name", storage_volume_name(parts[2]));
    tf_set_bool(call->state, "overwrite", true);
    tf_set_int(call->state, "timeout_upload", 1800);
    tf_set_string(call->state, "upload_mode", "stream");
    return true;
}

const TfResource bpg_file_resource = {
    .name = "proxmox_virtual_environment_file",
    .doc = "A file on a node's storage, such as a cloud-init snippet or an image.",
    .attributes = file_attributes,
    .legacy = true,
    .plan = plan_file,
    .create = create_file,
    .read = file_resource_read,
    .delete = file_resource_delete,
    .roll_back = file_resource_delete,
    .import = import_file,
    .import_doc = "`NODE/STORAGE:TYPE/NAME`.",
    .data = &(const FileResource){ .locate = stored_file },
};
