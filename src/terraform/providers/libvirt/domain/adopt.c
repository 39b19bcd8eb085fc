/* The mark of a domain that may be in no state yet. */
#include "terraform/providers/libvirt/domain/adopt.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/domain/device-map.h"
#include "terraform/providers/libvirt/domain/disk-match.h"
#include "terraform/providers/libvirt/domain/metadata.h"
#include "terraform/providers/libvirt/domain/schema.h"
#include "terraform/providers/libvirt/project-id.h"
#include "terraform/providers/libvirt/xml-path.h"

#define ELEMENT "new"

/* The mark includes the domain's name, because a clone of the domain inherits the mark. */
void adoption_mark(xmlNode *root, const char *checksum)
{
    xmlNode *mark = metadata_add(root, ELEMENT);

    xml_put(mark, "@project", project_id());
    xml_put(mark, "@run", project_run_id());
    xml_put(mark, "@domain", xml_value(root, "name"));
    xml_put(mark, "@checksum", checksum);
}

/* A domain that this very run has created belongs to another resource with the same name. */
bool adoption_is_allowed(const xmlNode *root)
{
    const xmlNode *mark = metadata_find(root, ELEMENT);

    return xml_attribute_is(mark, "project", project_id()) &&
           xml_attribute_is(mark, "domain", xml_value(root, "name")) &&
           !xml_attribute_is(mark, "run", project_run_id());
}

bool adoption_has_checksum(const xmlNode *root, const char *checksum)
{
    return xml_attribute_is(metadata_find(root, ELEMENT), "checksum", checksum);
}

static void take(TfCall *call, const char *path, const char *value)
{
    if (value && !tf_get_nonempty(call->config, path))
        tf_set_string(call->state, path, value);
}

void adoption_take_identifiers(TfCall *call, virConnect *connection, const xmlNode *root)
{
    g_autoptr(GPtrArray) disks = disks_match_state(connection, root, call->state);

    for (guint i = 0; i < disks->len; i++)
        take(call, tf_path(call, "disk.%u.wwn", i), xml_value(disks->pdata[i], "wwn"));
    for (size_t i = 0; i < tf_count(call->state, NICS); i++)
        take(call, tf_path(call, NICS ".%zu.mac", i), device_map_nic_at(root, i));
}

bool adoption_unmark(TfCall *call, virDomain *domain, const xmlNode *root)
{
    return !metadata_find(root, ELEMENT) || virDomainIsPersistent(domain) == 0 ||
           metadata_store(domain, ELEMENT, NULL, VIR_DOMAIN_AFFECT_CONFIG) ||
           report_libvirt(call, NULL, "record that the domain is in the state");
}
