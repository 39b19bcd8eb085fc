/* Recognises a network or pool that an apply created just before it was killed.
 *
 * Such an object is in no state, so the next apply would find its name taken. Before the object is
 * defined, the provider therefore writes a host record (see host-record.h) that says which project
 * is creating it. The record is removed when Terraform asks to read or delete the object, since
 * that shows that the state has it. Each function is about the call's own resource. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

typedef enum {
    CREATED_BY_OTHERS,             /* also if the record could not be read */
    CREATED_FROM_SAME_DEFINITION,  /* by a killed apply of this project */
    CREATED_FROM_OTHER_DEFINITION, /* likewise, but the configuration has changed */
} CreationMatch;

/* Tells who created the object with that UUID, which has the name that `definition` asks for. */
CreationMatch creation_record_check(TfCall *call, virConnect *connection, const char *uuid,
                                    const xmlNode *definition);

/* Records that the object is about to be defined. It also adds a UUID to the definition, unless a
 * stylesheet has set one. */
bool creation_record_write(TfCall *call, virConnect *connection, xmlNode *definition);

/* Removes the record of the object with that UUID, if there is one. */
bool creation_record_remove(TfCall *call, virConnect *connection, const char *uuid);
