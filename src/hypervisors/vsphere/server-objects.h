/* The objects that a session creates on the server in order to be told of changes to VMs. */
#pragma once

#include "hypervisors/vsphere/session.h"

/* They are created in this order, since the filters refer to the others. */
typedef enum {
    OBJECT_COLLECTOR,      /* the PropertyCollector that is polled */
    OBJECT_ALL_VMS,        /* a ContainerView of every VM that the user can see */
    OBJECT_FOLLOWED_VMS,   /* a ListView, which starts empty */
    OBJECT_SUMMARY_FILTER, /* asks for a few properties of all VMs */
    OBJECT_DETAILS_FILTER, /* asks for the other properties of the followed VMs */
    N_OBJECTS,
} VsphereObject;

/* Gives the call that creates an object, and appends its arguments. objects has the ids of the
 * earlier ones. lacks_new_properties says that the server has refused those of vSphere 7.0.2. */
VsphereCall vsphere_object_creation_call(VsphereObject object, char *const *objects,
                                         const VsphereServices *services, bool lacks_new_properties,
                                         GString *arguments);
