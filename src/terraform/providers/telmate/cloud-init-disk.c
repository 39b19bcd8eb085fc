/* proxmox_cloud_init_disk: a NoCloud image among a storage's ISOs. */
#include "terraform/providers/telmate/cidata-module.h"
#include "terraform/providers/telmate/resources.h"
#include "terraform/providers/telmate/storage.h"
#include "util/module.h"

#include <errno.h>
#include <unistd.h>

#define FIXED (TF_OPTIONAL | TF_REPLACES)

static bool validate_file_name(const TfValue *value, GError **error)
{
    const char *name = tf_get_nonempty(value, NULL);

    if (!name || g_regex_match_simple("^(?!\\.\\.?\\z)[^/[:cntrl:]]+\\z", name, 0, 0))
        return true;
    g_set_error(error, USAGE_ERROR, 0, "\"%s\" is not the name of a file alone", name);
    return false;
}

static const TfAttribute disk_attributes[] = {
    LEGACY_ID_ROW("The volume, for a CD-ROM's `iso`."),
    { "name", &tf_string, TF_REQUIRED | TF_REPLACES, .validate = validate_file_name,
      .doc = "The file is `tf-ci-NAME.iso`. Use only letters, digits and `-_.`." },
    { "pve_node", &tf_string, TF_REQUIRED | TF_REPLACES, .doc = "The node." },
    { "storage", &tf_string, TF_REQUIRED | TF_REPLACES, .doc = "A storage for ISOs." },
    { "user_data", &tf_string, FIXED, .doc = "The content of `user-data`." },
    { "meta_data", &tf_string, FIXED, .doc = "The content of `meta-data`." },
    { "vendor_data", &tf_string, FIXED, .doc = "The content of `vendor-data`." },
    { "network_config", &tf_string, FIXED, .doc = "The content of `network-config`." },
    { "sha256", &tf_string, TF_COMPUTED, .doc = "The image's checksum." },
    { "size", &tf_string, TF_COMPUTED, .doc = "The image's size, such as `46.0 KiB`." },
    { 0 },
};

static StorageFile file_named(const TfValue *state, const char *name)
{
    return (StorageFile){ tf_get_string(state, "pve_node"), tf_get_string(state, "storage"), name };
}

static StorageFile file_in_state(const TfValue *state)
{
    return file_named(state, storage_volume_name(tf_get_string(state, "id")));
}

static GBytes *make_image(const TfValue *state, GError **error)
{
    /* cloud-init passes over an image that lacks either of these, even empty. */
    CidataFile files[5] = {
        { "user-data", tf_get_string(state, "user_data") },
        { "meta-data", tf_get_string(state, "meta_data") },
    };
    size_t count = 2;
    const CidataModule *module =
        module_load("terraform-telmate-cidata", "writer of cloud-init images", "proxmox", error);

    if (tf_get_nonempty(state, "vendor_data"))
        files[count++] = (CidataFile){ "vendor-data", tf_get_string(state, "vendor_data") };
    if (tf_get_nonempty(state, "network_config"))
        files[count] = (CidataFile){ "network-config", tf_get_string(state, "network_config") };
    return module ? module->write(files, error) : NULL;
}

static bool upload_file(ApiContext *context, const StorageFile *file, const char *local,
                        GError **error)
{
    bool exists;

    if (!storage_find(context, file, &exists, error))
        return tf_set_error_path(context->call, "storage");
    if (exists)
        tf_warning(context->call, "name", "A file is overwritten", "%s was there already.",
                   file->name);
    return storage_upload(context, file, local, error) ||
           tf_set_error_path(context->call, "storage");
}

/* The image may hold passwords, so only this user can read its temporary file. */
static bool upload_image(ApiContext *context, const StorageFile *file, GBytes *image,
                         GError **error)
{
    const char *folder = context->cluster->tmp_dir ?: g_get_tmp_dir();
    g_autofree char *local = g_build_filename(folder, "guestip-XXXXXX", NULL);
    const int descriptor = g_mkstemp(local);

    if (descriptor < 0) {
        return api_fail(error, API_ERROR_FAILED,
                        "Cannot make a file in %s: %s. tmp_dir can name another folder.", folder,
                        g_strerror(errno));
    }
    close(descriptor);

    const bool uploaded = g_file_set_contents_full(local, g_bytes_get_data(image, NULL),
                                                   (gssize)g_bytes_get_size(image),
                                                   G_FILE_SET_CONTENTS_NONE, 0600, error) &&
                          upload_file(context, file, local, error);

    unlink(local);
    return uploaded;
}

static bool create_disk(TfCall *call, GError **error)
{
    ApiContext context = api_context_for_call(call);
    g_autofree char *name = g_strdup_printf("tf-ci-%s.iso", tf_get_string(call->state, "name"));
    const StorageFile file = file_named(call->config, name);
    g_autoptr(GBytes) image = make_image(call->state, error);

    if (!image || !upload_image(&context, &file, image, error))
        return false;

    g_autofree char *volume = storage_volume(&file);
    g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, image);
    g_autofree char *size = g_strdup_printf("%.1f KiB", (double)g_bytes_get_size(image) / 1024);

    tf_set_string(call->state, "id", volume);
    tf_set_string(call->state, "sha256", sum);
    tf_set_string(call->state, "size", size);
    return true;
}

static bool read_disk(TfCall *call, GError **error)
{
    const StorageFile file = file_in_state(call->prior);
    ApiContext context = api_context_for_call(call);
    bool exists;

    if (!storage_find(&context, &file, &exists, error))
        return false;
    if (!exists)
        tf_gone(call);
    return true;
}

static bool delete_disk(TfCall *call, GError **error)
{
    const StorageFile file = file_in_state(call->prior);
    ApiContext context = api_context_for_call(call);

    return storage_delete(&context, &file, error);
}

const TfResource telmate_cloud_init_disk_resource = {
    .name = "proxmox_cloud_init_disk",
    .doc = "A cloud-init image, to be attached as a CD-ROM. It needs no SSH to the node.",
    .attributes = disk_attributes,
    .like_sdkv2 = true,
    .create = create_disk,
    .read = read_disk,
    .delete = delete_disk,
    .roll_back = delete_disk,
};
