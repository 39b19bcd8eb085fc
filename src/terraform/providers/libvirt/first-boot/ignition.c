/* libvirt_ignition: the configuration of a Fedora CoreOS or Flatcar guest, as a volume. */
#include "terraform/providers/libvirt/first-boot/first-boot-volume.h"
#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/volume/managed-volume.h"
#include "util/json-input.h"

static const TfAttribute attributes[] = {
    FIRST_BOOT_ID_ATTRIBUTE,
    VOLUME_NAME_ATTRIBUTE,
    VOLUME_POOL_ATTRIBUTE,
    { "content", &tf_string, TF_REQUIRED | TF_REPLACES,
      .doc = "A JSON object, or the path of a file that holds one." },
    { 0 },
};

/* The message does not quote the content, which often has secrets in it. */
static bool check_content(TfCall *call)
{
    const char *content = tf_get_string(call->state, "content");
    if (g_file_test(content, G_FILE_TEST_IS_REGULAR))
        return true;

    g_autoptr(json_object) json = json_read(content, strlen(content), NULL);
    return json_object_is_type(json, json_type_object) ||
           tf_error(call, "content", "Invalid Ignition configuration",
                    "It is neither the path of a file nor a JSON object. Butane's YAML must be "
                    "translated first.");
}

static bool create_ignition(TfCall *call, GError **error)
{
    g_autoptr(GBytes) contents = check_content(call) ? first_boot_volume_load_content(call) : NULL;

    return contents && first_boot_volume_create(call, contents);
}

const TfResource ignition_resource = {
    .name = "libvirt_ignition",
    .doc = "An Ignition configuration in a volume. Give its id as a domain's "
           "`coreos_ignition`. " FIRST_BOOT_MODE_DOC,
    .attributes = attributes,
    .like_sdkv2 = true,
    .plan = first_boot_volume_plan_content,
    .create = create_ignition,
    .read = first_boot_volume_read_content,
    .delete = managed_volume_delete,
    .roll_back = managed_volume_delete,
    .import = first_boot_volume_import,
    .import_doc = FIRST_BOOT_IMPORT_DOC,
};
