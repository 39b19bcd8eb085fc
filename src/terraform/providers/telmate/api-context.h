/* Blocking requests to Proxmox for a resource's handler, with its time limit and Ctrl-C. It also
 * follows the background tasks that Proxmox starts for slow work, such as a clone. */
#pragma once

#include "hypervisors/proxmox/api/requests.h"
#include "terraform/providers/telmate/cluster.h"

#define API_ERROR (api_error_quark())
GQuark api_error_quark(void);

typedef enum {
    API_ERROR_FAILED,
    API_ERROR_DENIED,          /* The server answered 401 or 403. */
    API_ERROR_MISSING,         /* The node has no such VM. */
    API_ERROR_EXISTS,          /* A VM has that id already. */
    API_ERROR_LOCK_TIMEOUT,    /* Another task held a lock; trying again is safe. */
    API_ERROR_VM_LOCKED,       /* A backup, a clone or the like has locked the VM. */
    API_ERROR_UNREACHABLE,     /* The request did not reach the node. */
    API_ERROR_OUTCOME_UNKNOWN, /* The request or its task may yet take effect. */
    API_ERROR_STOPPED,         /* Ctrl-C or the time limit ended the work. */
} ApiError;

typedef struct {
    int64_t seconds;
    const char *attribute; /* the attribute that sets the limit, or NULL if it is fixed */
} TimeLimit;

/* What the requests of one handler share. It owns nothing, and may be copied. */
typedef struct {
    TfCall *call;
    Cluster *cluster;
    GCancellable *cancellable;
    TimeLimit limit;
    int64_t deadline; /* on the clock of g_get_monotonic_time() */
    /* The parameter that the server refused in the latest request, or "". */
    char refused_parameter[32];
} ApiContext;

/* Lists a request's parameters as names and values in turn. A name whose value is NULL is left
 * out. */
#define PARAMETERS(...) ((const char *const[]){ __VA_ARGS__, NULL })

typedef struct {
    char text[24];
} NumberText;

/* Gives a number as text that needs no freeing. Use number_text(n).text within one expression. */
NumberText number_text(int64_t number);

/* Gives a context with a limit of 30 minutes. */
ApiContext api_context_for_call(TfCall *call);
/* Gives a context for cleaning up after a failure. It lasts 20 s, and ignores Ctrl-C. */
ApiContext api_context_for_cleanup(const ApiContext *context);
/* Starts a new time limit, unless its seconds are 0. */
void api_set_time_limit(ApiContext *context, TimeLimit limit);

/* Fails with API_ERROR_STOPPED after Ctrl-C or the deadline. */
bool api_may_continue(const ApiContext *context, GError **error);
/* Sleeps between polls or attempts. *attempts starts at 0 and is counted up, and the pause grows
 * with it. Fails as api_may_continue() does. */
bool api_pause(const ApiContext *context, unsigned *attempts, GError **error);
/* Tells whether to repeat a request that failed with *error, which is so if a lock was in the way.
 * It then pauses and clears *error. */
bool api_should_retry(const ApiContext *context, unsigned *attempts, GError **error);

/* Sends one request. Unless data is NULL, it receives the reply's data, which is NULL for JSON's
 * null. */
bool api_send(ApiContext *context, const ProxmoxRequest *request, json_object **data,
              GError **error);
/* These send a GET, up to three times if the reply is lost, and check the type of its data. */
json_object *api_get_object(ApiContext *context, const char *path, const char *const *parameters,
                            GError **error);
json_object *api_get_array(ApiContext *context, const char *path, const char *const *parameters,
                           GError **error);

typedef enum {
    TASK_MUST_FINISH, /* Stopping it halfway would do harm. */
    TASK_STOPPABLE,
} TaskKind;

/* Sends a request, and follows the task that it starts, if any, to its end. The error of a failed
 * task holds the end of its log.
 *
 * After Ctrl-C or the time limit, a stoppable task is stopped. If it succeeds all the same, so does
 * this call. If its end is not seen, the error is API_ERROR_OUTCOME_UNKNOWN. */
bool api_run_task(ApiContext *context, const ProxmoxRequest *request, TaskKind kind,
                  GError **error);

/* Classifies the text of a failure, since Proxmox answers 500 for nearly all of them. */
ApiError api_classify_failure(const char *text);

/* Sets an API_ERROR, and returns false. */
bool api_fail(GError **error, ApiError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
