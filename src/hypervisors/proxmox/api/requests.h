/* The client of Proxmox VE's API, which the back end and the Telmate provider both use. It logs in,
 * renews its ticket, and queues requests so that it never occupies all of a node's workers. Call
 * every function that takes a ProxmoxApi on the loop's thread. */
#pragma once

#include "http/http.h"
#include "hypervisors/proxmox/api/account.h"
#include "util/json-input.h"
#include "util/reason.h"

typedef struct ProxmoxApi ProxmoxApi;

/* A node's pvedaemon has three workers, and each serves one request at a time. One client uses two
 * at most, apart from a login, so that the web interface and other programs find one free. */
enum {
    PROXMOX_WORKERS_USED = 2
};

/* proxmox_api_send() copies all of this. */
typedef struct {
    const char *method; /* NULL is GET */
    const char *path;   /* such as "/nodes/a/qemu/100/config": see proxmox_path() */

    /* Names and values in turn, not yet encoded, and then NULL. A name may repeat. They go in the
     * query of a GET or DELETE, and in the body of any other request. */
    const char *const *parameters;

    /* A file to send after the parameters, with no time limit, and its name on the server. */
    const char *upload_path;
    const char *upload_name;

    /* Optional, to save memory on a long list. It gets each row as it is parsed, with the data that
     * was given for the callback. */
    JsonRowFunc take_row;

    bool harmless;             /* not a GET, but it changes nothing, so it may be sent twice */
    GCancellable *cancellable; /* optional; any thread may cancel it */
} ProxmoxRequest;

/* The outcome of a request. It may be passed to another thread. */
typedef struct {
    /* NULL on success. Else whole sentences with the status, the text and the parameters' errors:
     *   REASON_ERROR  REASON_DENIED       401 or 403, or the login failed
     *   PASSING_ERROR REASON_UNREACHABLE  any other 4xx or 5xx
     *   REASON_ERROR  REASON_BAD_REPLY    a redirect, HTML, not JSON
     *   G_IO_ERROR_CANCELLED              cancelled, or the client is closing
     * or one of HttpDone's. */
    GError *error;

    int status; /* 0 if the request itself got no response */
    char *text; /* the server's words for a failure; "" if there are none */
    /* Those words without secrets, for messages; NULL unless the status is a failure. */
    char *quotation;
    /* For a 400, an object with a text for each refused parameter; else NULL. */
    json_object *errors;
    json_object *data; /* the reply's "data" on success; NULL for JSON's null */
} ProxmoxReply;

ProxmoxReply *proxmox_reply_new_cancelled(void);
void proxmox_reply_free(void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProxmoxReply, proxmox_reply_free)

/* Receives the reply to a request, and must free it. */
typedef void (*ProxmoxDone)(ProxmoxReply *reply, void *data);

/* Takes over the account, and makes no contact with the server. */
ProxmoxApi *proxmox_api_new(Loop *loop, ProxmoxAccount *account, const HttpTrust *trust);

/* Fails the requests that are under way, and frees the client. Their callbacks must send no
 * more. */
void proxmox_api_free(ProxmoxApi *api);

/* Calls done exactly once, and never from inside this call. If the server refuses the ticket, the
 * client logs in and sends the request once more. */
void proxmox_api_send(ProxmoxApi *api, const ProxmoxRequest *request, ProxmoxDone done, void *data);

/* Joins segments, up to a NULL, into "/a/b", percent-encoding each. */
char *proxmox_path(const char *segment, ...) G_GNUC_NULL_TERMINATED;
