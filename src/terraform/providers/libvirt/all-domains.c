/* Listing the host's domains with their descriptions. */
#include "terraform/providers/libvirt/all-domains.h"

#include "terraform/providers/libvirt/diagnostics.h"

static void listed_domain_free(void *data)
{
    ListedDomain *listed = data;

    virDomainFree(listed->domain);
    xmlFreeDoc(listed->description);
    g_free(listed);
}

static bool add_domain(TfCall *call, GPtrArray *list, virDomain *domain)
{
    char *text = virDomainGetXMLDesc(domain, 0);
    if (!text && last_error_is(VIR_ERR_NO_DOMAIN))
        return true;

    xmlDoc *description = parse_libvirt_xml(call, text, "domain");
    if (!description)
        return false;

    const xmlNode *root = xmlDocGetRootElement(description);
    ListedDomain *listed = g_new(ListedDomain, 1);
    virDomainRef(domain);
    *listed = (ListedDomain){ domain, description, xml_child(root, "devices"),
                              .running = xml_attribute_int(root, "id", -1) >= 0 };
    g_ptr_array_add(list, listed);
    return true;
}

GPtrArray *all_domains_list(TfCall *call, virConnect *connection, unsigned flags)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(listed_domain_free);
    g_autofree virDomain **domains = NULL;
    const int count = virConnectListAllDomains(connection, &domains, flags);
    bool complete = count >= 0 || report_libvirt(call, NULL, "list the domains");

    for (int i = 0; i < count; i++) {
        complete = complete && add_domain(call, list, domains[i]);
        virDomainFree(domains[i]);
    }
    return complete ? g_steal_pointer(&list) : NULL;
}
