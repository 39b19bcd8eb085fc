/* Builds the calls that create a property collector, its views and its filters. */
#include "hypervisors/vsphere/server-objects.h"

#include "hypervisors/vsphere/vm-record.h"

#include <string.h>

static void add_filter_spec(GString *xml, unsigned properties, const char *view_type,
                            const char *view)
{
    g_string_append(xml, "<spec><propSet><type>VirtualMachine</type>");
    vsphere_record_add_paths(xml, properties);
    g_string_append(xml, "</propSet><objectSet>");
    vsphere_soap_add_reference(xml, "obj", view_type, view);
    g_string_append_printf(xml,
                           "<skip>true</skip><selectSet xsi:type=\"TraversalSpec\"><type>%s</type>"
                           "<path>view</path></selectSet></objectSet></spec>"
                           "<partialUpdates>false</partialUpdates>",
                           view_type);
}

VsphereCall vsphere_object_creation_call(VsphereObject object, char *const *objects,
                                         const VsphereServices *services, bool lacks_new_properties,
                                         GString *arguments)
{
    const bool is_new = strverscmp(services->api_version, "7.0.2") >= 0 && !lacks_new_properties;
    const unsigned details = PROPERTIES_DETAILS | (is_new ? PROPERTIES_SINCE_7_0_2 : 0);

    switch (object) {
    case OBJECT_COLLECTOR:
        return (VsphereCall){ "CreatePropertyCollector", "PropertyCollector",
                              .id = services->property_collector };
    case OBJECT_ALL_VMS:
        vsphere_soap_add_reference(arguments, "container", "Folder", services->root_folder);
        g_string_append(arguments, "<type>VirtualMachine</type><recursive>true</recursive>");
        return (VsphereCall){ "CreateContainerView", "ViewManager", .id = services->view_manager };
    case OBJECT_FOLLOWED_VMS:
        return (VsphereCall){ "CreateListView", "ViewManager", .id = services->view_manager };
    case OBJECT_SUMMARY_FILTER:
        add_filter_spec(arguments, PROPERTIES_SUMMARY, "ContainerView", objects[OBJECT_ALL_VMS]);
        break;
    default:
        add_filter_spec(arguments, details, "ListView", objects[OBJECT_FOLLOWED_VMS]);
        break;
    }
    return (VsphereCall){ "CreateFilter", "PropertyCollector", .id = objects[OBJECT_COLLECTOR] };
}
