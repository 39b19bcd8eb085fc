/* Builds the XML that defines a libvirt_domain from the resource's values. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

typedef enum {
    DEFINITION_FOR_PLAN, /* volumes are not looked up, since they may not exist yet */
    DEFINITION_FOR_UPDATE,
    DEFINITION_FOR_CREATE, /* it also warns if the domain will be emulated */
} DefinitionUse;

/* Returns the <domain> for the values in `resource`, after its stylesheet. The disks come from
 * `disks`, an array of DiskSlot, and not from the resource's blocks. The NICs' MACs and networks
 * must have been chosen already. */
xmlDoc *domain_definition(TfCall *call, virConnect *connection, const TfValue *resource,
                          const GArray *disks, DefinitionUse use);

/* Call this last, before the <domain> is stored. It moves CD-ROMs to a bus that the machine has,
 * and adds the device map (see device-map.h) for the state's blocks, whose slots are `disks`. */
void definition_finish(TfCall *call, virConnect *connection, xmlNode *root, const GArray *disks);

/* Makes the <domain> the stored definition, and returns the domain. */
virDomain *definition_store(TfCall *call, virConnect *connection, const xmlNode *root);
/* Returns a digest of the XML, by which a later apply tells whether a definition has changed. */
char *definition_checksum(const xmlNode *root);

/* Returns the kernel's command line for the resource's `cmdline`. */
char *domain_command_line(const TfValue *domain);
