/* libvirt_combustion: the first-boot script of an openSUSE MicroOS guest, as a volume. */
#include "terraform/providers/libvirt/first-boot/first-boot-volume.h"
#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/volume/managed-volume.h"

static const TfAttribute attributes[] = {
    FIRST_BOOT_ID_ATTRIBUTE,
    VOLUME_NAME_ATTRIBUTE,
    VOLUME_POOL_ATTRIBUTE,
    { "content", &tf_string, TF_REQUIRED | TF_REPLACES,
      .doc = "The script, or the path of a file that holds it." },
    { 0 },
};

static bool create_combustion(TfCall *call, GError **error)
{
    g_autoptr(GBytes) contents = first_boot_volume_load_content(call);

    return contents && first_boot_volume_create(call, contents);
}

const TfResource combustion_resource = {
    .name = "libvirt_combustion",
    .doc = "A Combustion script in a volume. Give its id as a domain's `coreos_ignition`, with "
           "`fw_cfg_name = \"opt/org.opensuse.combustion/script\"`. " FIRST_BOOT_MODE_DOC,
    .attributes = attributes,
    .like_sdkv2 = true,
    .plan = first_boot_volume_plan_content,
    .create = create_combustion,
    .read = first_boot_volume_read_content,
    .delete = managed_volume_delete,
    .roll_back = managed_volume_delete,
    .import = first_boot_volume_import,
    .import_doc = FIRST_BOOT_IMPORT_DOC,
};
