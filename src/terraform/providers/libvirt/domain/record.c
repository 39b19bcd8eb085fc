/* Writing and reading the record of a domain's blocks. */
#include "terraform/providers/libvirt/domain/record.h"

#include "terraform/providers/libvirt/domain/metadata.h"
#include "terraform/providers/libvirt/state.h"
#include "terraform/providers/libvirt/xml-path.h"

#define MARK "blocks"

xmlNode *record_start(xmlNode *root)
{
    return mark_add(root, MARK);
}

void record_add_disk(xmlNode *record, const char *source, const char *target)
{
    xmlNode *entry = xml_add(record, "block");

    xml_put(entry, "@origin", source);
    xml_put(entry, "@target", target);
}

void record_add_nic(xmlNode *record, const char *mac)
{
    xml_put(xml_add(record, "block"), "@mac", mac);
}

const char *record_target_of(const xmlNode *root, const char *source)
{
    XML_FOR_EACH (entry, mark_find(root, MARK), "block") {
        if (source && xml_attribute_is(entry, "origin", source))
            return xml_attribute(entry, "target");
    }
    return NULL;
}

bool record_has_nic(const xmlNode *root, const char *mac)
{
    XML_FOR_EACH (entry, mark_find(root, MARK), "block") {
        if (same_mac(xml_attribute(entry, "mac"), mac))
            return true;
    }
    return false;
}

const char *record_nic_at(const xmlNode *root, size_t index)
{
    XML_FOR_EACH (entry, mark_find(root, MARK), "block") {
        if (xml_attribute(entry, "mac") && index-- == 0)
            return xml_attribute(entry, "mac");
    }
    return NULL;
}
