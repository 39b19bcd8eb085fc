/* Builds the SOAP requests of vSphere's vim25 API, and parses its replies. It does no I/O. */
#pragma once

#include "util/xml.h"

/* An error that the server sent. Its code is a VsphereFault, and its message a sentence. */
#define VSPHERE_FAULT (vsphere_fault_quark())
GQuark vsphere_fault_quark(void);

typedef enum {
    FAULT_OTHER,
    FAULT_INVALID_LOGIN,
    FAULT_NO_PERMISSION,
    FAULT_STATE_LOST, /* the session has ended, or its updates cannot be continued */
    /* A VM is gone or still being created, or an object of this session is gone. */
    FAULT_NOT_FOUND,
    FAULT_CANCELLED,
    FAULT_INVALID_PROPERTY,
} VsphereFault;

/* Tells whether the text can be sent in XML, which needs UTF-8 and forbids most control
 * characters. */
bool vsphere_soap_can_carry(const char *text);

/* These append an element with escaped content. A reference names a managed object. */
void vsphere_soap_add_text(GString *xml, const char *element, const char *text);
void vsphere_soap_add_reference(GString *xml, const char *element, const char *type,
                                const char *id);

/* Gives the request that calls a method on the object of that type and id. arguments is XML, or
 * NULL. */
char *vsphere_soap_request(const char *method, const char *type, const char *id,
                           const char *arguments);

/* Parses the reply to a method, without loading any external entity. Fails with a VSPHERE_FAULT or
 * REASON_BAD_REPLY. The message quotes none of the secrets, which may be NULL. */
xmlDoc *vsphere_soap_parse(const char *bytes, size_t size, const char *method,
                           const GPtrArray *secrets, GError **error);

/* Gives the returnval element of a parsed reply, or NULL if the method returned nothing. */
const xmlNode *vsphere_soap_result(const xmlDoc *reply);

/* Makes a VSPHERE_FAULT from an element with a fault's xsi:type. Any argument may be NULL. */
GError *vsphere_soap_fault(const xmlNode *fault, const char *text, const GPtrArray *secrets);

/* Copies an error for the engine, and turns a VSPHERE_FAULT into an error with a Reason. */
GError *vsphere_soap_error_to_reason(const GError *error);

/* These read the first child element of that name. If it is missing or malformed, they give NULL,
 * false and -1. */
const char *vsphere_soap_field(const xmlNode *parent, const char *name);
bool vsphere_soap_flag(const xmlNode *parent, const char *name);
int vsphere_soap_number(const xmlNode *parent, const char *name);
