/* Logs in to vCenter or ESXi, makes SOAP calls with the session's cookie, and logs out. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/vsphere/soap.h"

typedef struct VsphereSession VsphereSession;

/* The ids of the server's own objects, which differ between vCenter and ESXi. */
typedef struct {
    char *root_folder;
    char *property_collector;
    char *view_manager;
    char *session_manager;
    char *search_index;
    char *api_version;
} VsphereServices;

/* A call of a method on the managed object with that type and id. */
typedef struct {
    const char *method; /* must stay valid until the call ends */
    const char *type;
    const char *id;
    const char *arguments; /* XML, or NULL */
    int wait_seconds;      /* how long the server has been asked to hold the call */
} VsphereCall;

/* Receives the reply's returnval, which may be NULL, or else an error. That is a VSPHERE_FAULT or
 * an error with a Reason. Both last until this returns. */
typedef void (*VsphereCallDone)(const xmlNode *result, const GError *error, void *data);

/* Checks the URI and the credentials, and makes no contact. */
VsphereSession *vsphere_session_new(const Endpoint *endpoint, GError **error);

void vsphere_session_log_in(VsphereSession *session, VsphereCallDone done, void *data);

/* Use these two only after a login has succeeded. done may be NULL. */
const VsphereServices *vsphere_session_services(const VsphereSession *session);
void vsphere_session_call(VsphereSession *session, const VsphereCall *call, VsphereCallDone done,
                          void *data);

/* Cancels the calls under way, whose done is never called, and logs out in the background. */
void vsphere_session_end(VsphereSession *session);

/* Logs out, frees the session and gives true to the task. That takes at most 150 ms, or up to 2 s
 * with a server that was slow to connect to. */
void vsphere_session_close(VsphereSession *session, GTask *task);
