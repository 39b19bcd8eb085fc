/* Writing and reading a domain's device map. */
#include "terraform/providers/libvirt/domain/device-map.h"

#include "terraform/providers/libvirt/address-text.h"
#include "terraform/providers/libvirt/domain/metadata.h"
#include "terraform/providers/libvirt/xml-path.h"

#define ELEMENT "blocks"

xmlNode *device_map_new(xmlNode *root)
{
    return metadata_add(root, ELEMENT);
}

void device_map_add_disk(xmlNode *map, const char *source, const char *target)
{
    xmlNode *entry = xml_add(map, "block");

    xml_put(entry, "@origin", source);
    xml_put(entry, "@target", target);
}

void device_map_add_nic(xmlNode *map, const char *mac)
{
    xml_put(xml_add(map, "block"), "@mac", mac);
}

const char *device_map_target_of(const xmlNode *root, const char *source)
{
    XML_FOR_EACH (entry, metadata_find(root, ELEMENT), "block") {
        if (source && xml_attribute_is(entry, "origin", source))
            return xml_attribute(entry, "target");
    }
    return NULL;
}

bool device_map_has_nic(const xmlNode *root, const char *mac)
{
    XML_FOR_EACH (entry, metadata_find(root, ELEMENT), "block") {
        if (same_mac(xml_attribute(entry, "mac"), mac))
            return true;
    }
    return false;
}

const char *device_map_nic_at(const xmlNode *root, size_t index)
{
    XML_FOR_EACH (entry, metadata_find(root, ELEMENT), "block") {
        if (xml_attribute(entry, "mac") && index-- == 0)
            return xml_attribute(entry, "mac");
    }
    return NULL;
}
