/* libvirt_combustion: the first-boot script of an openSUSE MicroOS guest, as a volume. */
#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/seed.h"

static const TfAttribute attributes[] = {
    SEED_ID_ATTRIBUTE,
    VOLUME_NAME_ATTRIBUTE,
    VOLUME_POOL_ATTRIBUTE,
    { "content", &tf_string, TF_REQUIRED | TF_REPLACES,
      .doc = "The script, or the path of a file that holds it." },
    { 0 },
};

static bool create_combustion(TfCall *call, GError **error)
{
    g_autoptr(GBytes) contents = seed_load_content(call);

    return contents && seed_create(call, contents);
}

const TfResource combustion_resource = {
    .name = "libvirt_combustion",
    .doc = "A Combustion script in a volume. Give its id as a domain's `coreos_ignition`, with "
           "`fw_cfg_name = \"opt/org.opensuse.combustion/script\"`.",
    .attributes = attributes,
    .like_sdkv2 = true,
    .plan = seed_plan_content,
    .create = create_combustion,
    .read = seed_read_content,
    .delete = own_volume_delete,
    .roll_back = own_volume_delete,
    .import = seed_import,
    .import_doc = SEED_IMPORT_DOC,
};
