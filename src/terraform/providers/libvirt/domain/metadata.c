/* Elements in a domain's <metadata>. */
#include "terraform/providers/libvirt/domain/metadata.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/xml-path.h"

#define NAMESPACE "urn:guestip:terraform"
#define PREFIX "guestip"

static char *namespace_of(const char *name)
{
    return g_strconcat(NAMESPACE ":", name, NULL);
}

xmlNode *metadata_find(const xmlNode *root, const char *name)
{
    g_autofree char *uri = namespace_of(name);

    XML_FOR_EACH (node, xml_child(root, "metadata"), name) {
        if (node->ns && xmlStrEqual(node->ns->href, BAD_CAST uri))
            return node;
    }
    return NULL;
}

void metadata_remove(xmlNode *root, const char *name)
{
    xml_remove(metadata_find(root, name));
}

xmlNode *metadata_add(xmlNode *root, const char *name)
{
    g_autofree char *uri = namespace_of(name);

    metadata_remove(root, name);
    xmlNode *element = xml_add(xml_child(root, "metadata") ?: xml_add(root, "metadata"), name);
    xmlSetNs(element, xmlNewNs(element, BAD_CAST uri, BAD_CAST PREFIX));
    return element;
}

static bool store(virDomain *domain, const char *uri, const xmlNode *element, unsigned flags)
{
    g_autofree char *text = element ? xml_format(element) : NULL;

    return virDomainSetMetadata(domain, VIR_DOMAIN_METADATA_ELEMENT, text, text ? PREFIX : NULL,
                                uri, flags) == 0;
}

bool metadata_store(virDomain *domain, const char *name, const xmlNode *element,
                    virDomainModificationImpact impact)
{
    g_autofree char *uri = namespace_of(name);

    return store(domain, uri, element, impact);
}

bool metadata_store_text(TfCall *call, virDomain *domain)
{
    const char *text = tf_get_nonempty(call->state, "metadata");
    g_autoptr(xmlDoc) document = xml_new("text");
    unsigned flags = VIR_DOMAIN_AFFECT_CONFIG;

    if (virDomainIsActive(domain) == 1)
        flags |= VIR_DOMAIN_AFFECT_LIVE;
    xml_put(xmlDocGetRootElement(document), "", text);
    return store(domain, NAMESPACE, text ? xmlDocGetRootElement(document) : NULL, flags) ||
           report_libvirt(call, "metadata", "set the domain's metadata");
}
