/* How a new network or pool is recognised after the apply that made it was killed.
 *
 * Before the object is defined, a note (see note.h) claims it for this project. The claim is
 * dropped once Terraform shows that it has the object in its state, by asking to read or delete it.
 * The subject of each function is the call's resource. */
#pragma once

#include "terraform/providers/libvirt/provider-host.h"

typedef enum {
    CLAIM_NONE,     /* it is somebody else's, or the lookup has failed */
    CLAIM_MATCHES,  /* a killed apply made it from this definition */
    CLAIM_OUTDATED, /* a killed apply made it from another definition */
} Claim;

/* For the object with that UUID, which has the name that the definition asks for. */
Claim claim_check(TfCall *call, virConnect *connection, const char *uuid,
                  const xmlNode *definition);

/* Also gives the definition a UUID, unless a stylesheet has. */
bool claim_make(TfCall *call, virConnect *connection, xmlNode *definition);

/* Drops the claim on the object with that UUID, if there is one. */
bool claim_drop(TfCall *call, virConnect *connection, const char *uuid);
