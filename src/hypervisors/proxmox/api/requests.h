/* The client of Proxmox VE's API, shared by the back end and the Terraform resources. It logs in,
 * renews its ticket, and queues requests so that a node always keeps a worker for other clients.
 * Every function that takes a ProxmoxApi runs on the loop's thread. */
#pragma once

#include "http/http.h"
#include "hypervisors/proxmox/api/account.h"
#include "util/json-input.h"
#include "util/reason.h"

typedef struct ProxmoxApi ProxmoxApi;

/* A node's pvedaemon has three workers, each serving one request at a time. */
enum {
    PROXMOX_WORKERS_USED = 2
};

/* All of it is copied. */
typedef struct {
    const char *method; /* NULL is GET */
    const char *path;   /* such as "/nodes/a/qemu/100/config": see proxmox_path() */

    /* name, value, name, value, ..., NULL; not yet encoded. A name may repeat. They go in the query
     * of a GET or DELETE, and in the body otherwise. */
    const char *const *parameters;

    /* A file to send after the parameters, with no time limit, and its name on the server. */
    const char *upload_path;
    const char *upload_name;

    /* Optional, for a long list: gets each row, with the data of done, before done is called. */
    JsonRowFunc take_row;

    bool harmless;             /* not a GET, but it changes nothing, so it may be sent twice */
    GCancellable *cancellable; /* optional; any thread may cancel it */
} ProxmoxRequest;

/* It belongs to no thread. */
typedef struct {
    /* NULL on success. Else whole sentences with the status, the text and the parameters' errors:
     *   REASON_ERROR  REASON_DENIED       401 or 403, or the login failed
     *   PASSING_ERROR REASON_UNREACHABLE  any other 4xx or 5xx
     *   REASON_ERROR  REASON_BAD_REPLY    a redirect, HTML, not JSON
     *   G_IO_ERROR_CANCELLED              cancelled, or the client is closing
     * or one of HttpDone's. */
    GError *error;

    int status;      /* 0 if the request itself got no response */
    char *text;      /* the server's words for a failure; "" if there are none */
    char *quotation; /* the same for a message, without secrets; NULL unless the status is a failure
                      */
    json_object *errors; /* of a 400: an object of texts by parameter; else NULL */
    json_object *data;   /* of a success; NULL for null */
} ProxmoxReply;

ProxmoxReply *proxmox_reply_new_cancelled(void);
void proxmox_reply_free(void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProxmoxReply, proxmox_reply_free)

/* Takes over the reply. */
typedef void (*ProxmoxDone)(ProxmoxReply *reply, void *data);

/* Checks the URI and the credentials' form, and makes no contact. */
ProxmoxApi *proxmox_api_new(Loop *loop, ProxmoxAccount *account, const HttpTrust *trust);

/* First fails the requests that are under way. Their callbacks must not send others. */
void proxmox_api_free(ProxmoxApi *api);

/* Calls done exactly once, later. Only a request that a stale ticket stopped is ever retried. */
void proxmox_api_send(ProxmoxApi *api, const ProxmoxRequest *request, ProxmoxDone done, void *data);

/* Joins segments, up to a NULL, into "/a/b", percent-encoding each. */
char *proxmox_path(const char *segment, ...) G_GNUC_NULL_TERMINATED;
