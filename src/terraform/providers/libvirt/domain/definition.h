/* The XML that defines a libvirt_domain. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

typedef enum {
    DEFINITION_FOR_PLAN, /* volumes are not looked up, since they may not exist yet */
    DEFINITION_FOR_UPDATE,
    DEFINITION_FOR_CREATE, /* it also warns if the domain will be emulated */
} DefinitionUse;

/* What the values in `resource` and its stylesheet define, with `disks` (of DiskSlot) in place of
 * its disk blocks. The NICs' MACs and networks must have been chosen. */
xmlDoc *domain_definition(TfCall *call, virConnect *connection, const TfValue *resource,
                          const GArray *disks, DefinitionUse use);

/* The last step before a <domain> is defined with the state's blocks, whose slots are `disks`. It
 * moves CD-ROMs to a bus that the machine has, and adds the record of the blocks. */
void definition_finish(TfCall *call, virConnect *connection, xmlNode *root, const GArray *disks);

virDomain *definition_store(TfCall *call, virConnect *connection, const xmlNode *root);
char *definition_checksum(const xmlNode *root);

/* The kernel's command line that `cmdline` stands for. */
char *domain_command_line(const TfValue *domain);
