/* libvirt_cloudinit_disk: the CD image from which cloud-init configures a guest. */
#include "terraform/images/cidata.h"
#include "terraform/providers/libvirt/first-boot/first-boot-volume.h"
#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/volume/managed-volume.h"

static const TfAttribute attributes[] = {
    FIRST_BOOT_ID_ATTRIBUTE,
    VOLUME_NAME_ATTRIBUTE,
    VOLUME_POOL_ATTRIBUTE,
    { "user_data", &tf_string, TF_OPTIONAL | TF_REPLACES, .doc = "The file `user-data`." },
    { "meta_data", &tf_string, TF_OPTIONAL | TF_REPLACES, .doc = "The file `meta-data`." },
    { "network_config", &tf_string, TF_OPTIONAL | TF_REPLACES,
      .doc = "The file `network-config`." },
    { 0 },
};

static const struct {
    const char *attribute;
    const char *file;
} parts[] = {
    { "user_data", "user-data" },
    { "meta_data", "meta-data" },
    { "network_config", "network-config" },
};

static bool create_disk(TfCall *call, GError **error)
{
    CidataFile files[G_N_ELEMENTS(parts) + 1] = { 0 };

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        files[i] = (CidataFile){ parts[i].file, tf_get_string(call->state, parts[i].attribute) };

    g_autoptr(GBytes) image = cidata_write(files, error);
    return image && first_boot_volume_create(call, image);
}

static bool read_disk(TfCall *call, GError **error)
{
    g_autoptr(GBytes) image = first_boot_volume_read(call);
    if (!image)
        return !tf_failed(call);

    g_autoptr(GHashTable) files = cidata_read(image, error);
    for (size_t i = 0; files && i < G_N_ELEMENTS(parts); i++)
        tf_set_string(call->state, parts[i].attribute, g_hash_table_lookup(files, parts[i].file));
    return files != NULL;
}

const TfResource cloudinit_disk_resource = {
    .name = "libvirt_cloudinit_disk",
    .doc = "A CD image for cloud-init's NoCloud source. Give its id as a domain's `cloudinit`. The "
           "image always has all three files, and one that you do not set is "
           "empty. " FIRST_BOOT_MODE_DOC,
    .attributes = attributes,
    .like_sdkv2 = true,
    .create = create_disk,
    .read = read_disk,
    .delete = managed_volume_delete,
    .roll_back = managed_volume_delete,
    .import = first_boot_volume_import,
    .import_doc = FIRST_BOOT_IMPORT_DOC,
};
