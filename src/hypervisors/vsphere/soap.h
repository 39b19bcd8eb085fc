/* The vim25 API's SOAP messages, as plain bytes. */
#pragma once

#include "util/xml.h"

/* An error that the server sent. Its code is a Fault, and its message a sentence. */
#define FAULT_ERROR (fault_error_quark())
GQuark fault_error_quark(void);

typedef enum {
    FAULT_OTHER,
    FAULT_INVALID_LOGIN,
    FAULT_NO_PERMISSION,
    FAULT_STATE_LOST, /* the session has ended, or its updates cannot be continued */
    FAULT_NOT_FOUND,  /* a VM is gone or not yet whole, or something that we made is gone */
    FAULT_CANCELLED,
    FAULT_INVALID_PROPERTY,
} Fault;

/* Whether XML can carry text at all: it must be UTF-8, and most control characters cannot go. */
bool soap_can_carry(const char *text);

/* These append an element whose content stays text. A reference names a managed object. */
void soap_add_text(GString *xml, const char *element, const char *text);
void soap_add_reference(GString *xml, const char *element, const char *type, const char *id);

/* A call of a method on the object of that type and id. arguments is XML, or NULL. */
char *soap_request(const char *method, const char *type, const char *id, const char *arguments);

/* Reads the reply to a method, and fetches nothing. Fails with a FAULT_ERROR or REASON_BAD_REPLY,
 * whose message quotes none of the secrets. Those may be NULL. */
xmlDoc *soap_parse(const char *bytes, size_t size, const char *method, const GPtrArray *secrets,
                   GError **error);

/* The returnval of a parsed reply; NULL if the method gave nothing. */
const xmlNode *soap_result(const xmlDoc *reply);

/* The FAULT_ERROR for an element that has a fault's xsi:type. Any argument may be NULL. */
GError *soap_fault(const xmlNode *fault, const char *text, const GPtrArray *secrets);

/* A copy of any error, in which a fault has become the reason that the engine should hear. */
GError *soap_error_to_reason(const GError *error);

/* Of a child element: its text, or NULL; whether it is true; its number, or else -1. */
const char *soap_field(const xmlNode *parent, const char *name);
bool soap_flag(const xmlNode *parent, const char *name);
int soap_number(const xmlNode *parent, const char *name);
