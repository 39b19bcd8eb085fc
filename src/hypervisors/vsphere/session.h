/* A login to vCenter or ESXi, and the calls made in it. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/vsphere/soap.h"

typedef struct Session Session;

/* The ids of the server's own objects, which differ between vCenter and ESXi. */
typedef struct {
    char *root_folder;
    char *property_collector;
    char *view_manager;
    char *session_manager;
    char *search_index;
    char *api_version;
} Services;

typedef struct {
    const char *method; /* a constant */
    const char *type;
    const char *id;
    const char *arguments; /* XML, or NULL */
    int wait_seconds;      /* for which the server may hold it on purpose */
} Call;

/* Gets the returnval, if there is one, or else an error: a FAULT_ERROR, or one with a reason. Both
 * last until it returns. */
typedef void (*CallDone)(const xmlNode *result, const GError *error, void *data);

/* Checks the URI and the credentials, and makes no contact. */
Session *vsphere_session_new(const Endpoint *endpoint, GError **error);

void vsphere_session_log_in(Session *session, CallDone done, void *data);

/* These two are for a session that has logged in. done may be NULL. */
const Services *vsphere_session_services(const Session *session);
void vsphere_session_call(Session *session, const Call *call, CallDone done, void *data);

/* Cancels the calls under way, whose done is never called, and logs out in the background. */
void vsphere_session_end(Session *session);

/* Ends and frees the session, and gives true to the task, within the time that a Backend has. */
void vsphere_session_close(Session *session, GTask *task);
