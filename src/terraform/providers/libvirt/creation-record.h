/* How a new network or pool is recognised after the apply that made it was killed.
 *
 * Before the object is defined, a note (see note.h) claims it for this project. The claim is
 * dropped once Terraform shows that it has the object in its state, by asking to read or delete it.
 * The subject of each function is the call's resource. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

typedef enum {
    CREATED_BY_OTHERS,             /* it is somebody else's, or the lookup has failed */
    CREATED_FROM_SAME_DEFINITION,  /* a killed apply made it from this definition */
    CREATED_FROM_OTHER_DEFINITION, /* a killed apply made it from another definition */
} CreationMatch;

/* For the object with that UUID, which has the name that the definition asks for. */
CreationMatch creation_record_check(TfCall *call, virConnect *connection, const char *uuid,
                                    const xmlNode *definition);

/* Also gives the definition a UUID, unless a stylesheet has. */
bool creation_record_write(TfCall *call, virConnect *connection, xmlNode *definition);

/* Drops the claim on the object with that UUID, if there is one. */
bool creation_record_remove(TfCall *call, virConnect *connection, const char *uuid);
