/* Finding a domain, and devices in its XML. */
#include "terraform/providers/libvirt/domain/lookup.h"

#include "terraform/providers/libvirt/address-text.h"
#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/xml-path.h"

virDomain *domain_find(TfCall *call)
{
    g_autoptr(virConnect) connection = provider_host_connect(call);
    if (!connection)
        return NULL;

    virDomain *domain = virDomainLookupByUUIDString(connection, tf_get_string(call->state, "id"));
    if (!domain && !last_error_is(VIR_ERR_NO_DOMAIN))
        report_libvirt(call, NULL, "find the domain");
    return domain;
}

xmlDoc *domain_describe(TfCall *call, virDomain *domain)
{
    const unsigned flags = VIR_DOMAIN_XML_INACTIVE | VIR_DOMAIN_XML_SECURE;

    return parse_libvirt_xml(call, virDomainGetXMLDesc(domain, flags), "domain");
}

xmlDoc *domain_describe_live(TfCall *call, virDomain *domain)
{
    g_autoptr(xmlDoc) document = parse_libvirt_xml(call, virDomainGetXMLDesc(domain, 0), "domain");

    /* Only a running domain has an `id` attribute. */
    return xml_attribute(xmlDocGetRootElement(document), "id") ? g_steal_pointer(&document) : NULL;
}

xmlNode *domain_find_nic_element(const xmlNode *root, const char *mac)
{
    XML_FOR_EACH (node, xml_child(root, "devices"), "interface") {
        if (same_mac(xml_value(node, "mac/@address"), mac))
            return node;
    }
    return NULL;
}

xmlNode *domain_find_disk(const xmlNode *root, const char *target)
{
    XML_FOR_EACH (node, xml_child(root, "devices"), "disk") {
        if (target && xml_value_is(node, "target/@dev", target))
            return node;
    }
    return NULL;
}
