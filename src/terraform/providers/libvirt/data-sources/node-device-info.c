/* libvirt_node_device_info: one of the host's devices. */
#include "terraform/providers/libvirt/data-sources/checksum-id.h"
#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/xml-path.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(virNodeDevice, virNodeDeviceFree)

/* dmacvicar/libvirt declares these results as optional arguments, though setting one does
 * nothing. */
#define RESULT (TF_OPTIONAL | TF_COMPUTED)

static const TfAttribute iommu_attributes[] = {
    { "number", &tf_string, TF_COMPUTED, .doc = "The group's number." },
    { "addresses", TF_LIST_OF(&tf_string_map), TF_COMPUTED,
      .doc = "The `domain`, `bus`, `slot` and `function` of each member." },
    { 0 },
};

static const TfAttribute capability_attributes[] = {
    { "type", &tf_string, RESULT, .doc = "The kind of device, which decides what else is set." },
    { "address", &tf_string, RESULT, .doc = "net: the MAC." },
    { "block", &tf_string, RESULT, .doc = "storage: the device file." },
    { "bus", &tf_string, RESULT, .doc = "pci, scsi, usb_device: the bus." },
    { "capability", &tf_string_map, RESULT, .doc = "net: the `type` of link." },
    { "class", &tf_string, RESULT, .doc = "pci, usb: the class code." },
    { "description", &tf_string, RESULT, .doc = "usb: the interface's description." },
    { "device", &tf_string, RESULT, .doc = "usb_device: its number on the bus." },
    { "domain", &tf_string, RESULT, .doc = "pci: the domain." },
    { "drive_type", &tf_string, RESULT, .doc = "storage: such as `disk`." },
    { "drm_type", &tf_string, RESULT, .doc = "drm: `primary`, `control` or `render`." },
    { "features", &tf_string_list, RESULT, .doc = "net: its offloads." },
    { "firmware", &tf_string_map, RESULT, .doc = "system: `vendor`, `version`, `release_date`." },
    { "function", &tf_string, RESULT, .doc = "pci: the function." },
    { "hardware", &tf_string_map, RESULT, .doc = "system: `vendor`, `version`, `serial`, `uuid`." },
    { "host", &tf_string, RESULT, .doc = "scsi, scsi_host: the adapter's number." },
    { "interface", &tf_string, RESULT, .doc = "net: its name." },
    { "iommu_group", TF_BLOCK_LIST(iommu_attributes), RESULT, .max_items = 1,
      .doc = "pci: the devices that can only be passed through together." },
    { "link", &tf_string_map, RESULT, .doc = "net: `speed` and `state`." },
    { "logical_block_size", &tf_string, RESULT, .doc = "storage: in bytes." },
    { "lun", &tf_string, RESULT, .doc = "scsi: the logical unit." },
    { "model", &tf_string, RESULT, .doc = "storage: the model." },
    { "num_blocks", &tf_string, RESULT, .doc = "storage: how many blocks it has." },
    { "number", &tf_string, RESULT, .doc = "usb: the interface's number." },
    { "product", &tf_string_map, RESULT, .doc = "pci, system, usb_device: `id` and `name`." },
    { "protocol", &tf_string, RESULT, .doc = "usb: the protocol code." },
    { "scsi_type", &tf_string, RESULT, .doc = "scsi: such as `disk`." },
    { "serial", &tf_string, RESULT, .doc = "storage: the serial number." },
    { "size", &tf_string, RESULT, .doc = "storage: in bytes." },
    { "slot", &tf_string, RESULT, .doc = "pci: the slot." },
    { "subclass", &tf_string, RESULT, .doc = "usb: the subclass code." },
    { "target", &tf_string, RESULT, .doc = "scsi: the target." },
    { "unique_id", &tf_string, RESULT, .doc = "scsi_host: a number that survives a reboot." },
    { "vendor", &tf_string_map, RESULT, .doc = "pci, usb_device: `id` and `name`." },
    { 0 },
};

static const TfAttribute devnode_attributes[] = {
    { "type", &tf_string, TF_COMPUTED, .doc = "`dev` or `link`." },
    { "path", &tf_string, TF_COMPUTED, .doc = "Where it is." },
    { 0 },
};

static const TfAttribute attributes[] = {
    ID_ATTRIBUTE("A checksum of `xml`."),
    { "name", &tf_string, TF_REQUIRED,
      .doc = "The device's name, as `libvirt_node_devices` lists it." },
    { "path", &tf_string, TF_COMPUTED, .doc = "Its place in sysfs." },
    { "parent", &tf_string, TF_COMPUTED, .doc = "The name of its parent device." },
    { "xml", &tf_string, TF_COMPUTED, .doc = "All that libvirt says about it." },
    { "devnode", TF_SET_OF(TF_OBJECT_OF(devnode_attributes)), TF_COMPUTED,
      .doc = "Its device files." },
    { "capability", TF_BLOCK_LIST(capability_attributes), RESULT, .max_items = 1,
      .doc = "What kind of device it is. This is a result, and setting it is an error. Each "
             "member's description starts with the kinds of device that have it." },
    { 0 },
};

/* Says where in the XML an attribute comes from, for the given types of device. A string attribute
 * with no row here comes from the element of its own name. */
static const struct {
    const char *types; /* each followed by a space */
    const char *attribute;
    const char *xml;
} renamed[] = {
    { "drm ", "drm_type", "type" },
    { "net ", "capability.type", "capability/@type" },
    { "net ", "link.speed", "link/@speed" },
    { "net ", "link.state", "link/@state" },
    { "pci system usb_device ", "product.name", "product" },
    { "pci usb_device ", "product.id", "product/@id" },
    { "pci usb_device ", "vendor.id", "vendor/@id" },
    { "pci usb_device ", "vendor.name", "vendor" },
    { "scsi ", "scsi_type", "type" },
    { "system ", "firmware.release_date", "firmware/release_date" },
    { "system ", "firmware.vendor", "firmware/vendor" },
    { "system ", "firmware.version", "firmware/version" },
    { "system ", "hardware.serial", "hardware/serial" },
    { "system ", "hardware.uuid", "hardware/uuid" },
    { "system ", "hardware.vendor", "hardware/vendor" },
    { "system ", "hardware.version", "hardware/version" },
};

static void set_from(TfValue *block, const char *attribute, const xmlNode *node, const char *path)
{
    const char *text = xml_value(node, path);

    tf_set_string(block, attribute, text ? text : "");
}

static void read_iommu_group(TfValue *block, const xmlNode *group)
{
    static const char *const parts[] = { "domain", "bus", "slot", "function" };
    TfValue *item = tf_append(block, "iommu_group", tf_value_new_object());

    tf_set_string(item, "number", group ? xml_attribute(group, "number") : "0");
    tf_set(item, "addresses", tf_value_new_list());
    XML_FOR_EACH (address, group, "address") {
        TfValue *map = tf_append(item, "addresses", tf_value_new_object());
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
            tf_set_string(map, parts[i], xml_attribute(address, parts[i]));
    }
}

static TfValue *read_capability(const xmlNode *capability)
{
    TfValue *block = tf_value_new_object();
    g_autofree char *type = g_strconcat(xml_attribute(capability, "type"), " ", NULL);

    for (const TfAttribute *row = capability_attributes; row->name; row++) {
        if (row->type == &tf_string)
            set_from(block, row->name, capability, row->name);
        else if (row->type == &tf_string_map)
            tf_set(block, row->name, tf_value_new_object());
    }
    set_from(block, "type", capability, "@type");
    for (size_t i = 0; type && i < G_N_ELEMENTS(renamed); i++) {
        if (strstr(renamed[i].types, type))
            set_from(block, renamed[i].attribute, capability, renamed[i].xml);
    }

    tf_set(block, "features", tf_value_new_list());
    XML_FOR_EACH (feature, capability, "feature") {
        tf_append(block, "features", tf_value_new_string(xml_attribute(feature, "name")));
    }
    if (xml_attribute_is(capability, "type", "pci"))
        read_iommu_group(block, xml_child(capability, "iommuGroup"));
    return block;
}

static bool validate_device(TfCall *call, GError **error)
{
    return tf_count(call->config, "capability") == 0 ||
           tf_error(call, "capability", "Read-only block", "capability is a result; remove it.");
}

static bool read_device(TfCall *call, GError **error)
{
    g_autoptr(virConnect) connection = provider_host_connect(call);
    if (!connection)
        return false;

    g_autoptr(virNodeDevice) device =
        virNodeDeviceLookupByName(connection, tf_get_string(call->config, "name"));
    g_autofree char *text = device ? virNodeDeviceGetXMLDesc(device, 0) : NULL;
    if (!text)
        return report_libvirt(call, "name", "find the device");

    g_autoptr(xmlDoc) document = xml_parse(text, "device", error);
    const xmlNode *root = xmlDocGetRootElement(document);
    if (!root)
        return false;

    set_checksum_id(call, text);
    tf_set_string(call->state, "xml", text);
    set_from(call->state, "path", root, "path");
    set_from(call->state, "parent", root, "parent");
    tf_set(call->state, "capability.0", read_capability(xml_child(root, "capability")));
    tf_set(call->state, "devnode", tf_value_new_list());
    XML_FOR_EACH (devnode, root, "devnode") {
        TfValue *item = tf_append(call->state, "devnode", tf_value_new_object());
        set_from(item, "type", devnode, "@type");
        set_from(item, "path", devnode, "");
    }
    return true;
}

const TfResource node_device_info_source = {
    .name = "libvirt_node_device_info",
    .doc = "One of the host's devices.",
    .attributes = attributes,
    .like_sdkv2 = true,
    .validate = validate_device,
    .read = read_device,
};
