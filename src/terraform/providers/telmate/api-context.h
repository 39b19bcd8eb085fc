/* A handler's blocking conversation with Proxmox: requests, tasks and time limits. */
#pragma once

#include "hypervisors/proxmox/api/requests.h"
#include "terraform/providers/telmate/cluster.h"

#define JOB_ERROR (job_error_quark())
GQuark job_error_quark(void);

typedef enum {
    JOB_FAILED,
    JOB_DENIED,      /* 401 or 403 */
    JOB_MISSING,     /* the node has no such VM */
    JOB_EXISTS,      /* a VM has that id already */
    JOB_CONTENDED,   /* others held a lock for too long; trying again is safe */
    JOB_VM_LOCKED,   /* by a backup, a clone or the like */
    JOB_UNREACHABLE, /* nothing was done */
    JOB_IN_DOUBT,    /* the request or the task may yet have its effect */
    JOB_STOPPED,     /* by Ctrl-C or the time limit */
} JobError;

typedef struct {
    int64_t seconds;
    const char *attribute; /* that sets it, for the message */
} TimeLimit;

typedef struct {
    TfCall *call;
    Cluster *cluster;
    GCancellable *cancellable;
    TimeLimit limit;
    int64_t deadline; /* monotonic */
    char refused[32]; /* the parameter that the latest request was refused for, or "" */
} Job;

/* Names and values. A name whose value is NULL is left out. */
#define PARAMETERS(...) ((const char *const[]){ __VA_ARGS__, NULL })

typedef struct {
    char text[24];
} NumberText;

/* Use as number_text(n).text, within one expression. */
NumberText number_text(int64_t number);

Job job_begin(TfCall *call);
/* A job for tidying up after this one: brief, and deaf to Ctrl-C. */
Job job_aftermath(const Job *job);
/* Starts a new time limit, unless its seconds are 0. */
void job_limit(Job *job, TimeLimit limit);

/* Fails with JOB_STOPPED after Ctrl-C or the deadline. */
bool job_may_go_on(const Job *job, GError **error);
/* Pauses between polls or attempts, for longer as *round, which starts at 0, grows. */
bool job_pause(const Job *job, unsigned *round, GError **error);
/* After a failure for a lock that passes: pauses, clears *error and says to try again. */
bool job_should_retry(const Job *job, unsigned *round, GError **error);

/* data may be NULL; *data is NULL for JSON's null. */
bool job_send(Job *job, const ProxmoxRequest *request, json_object **data, GError **error);
/* These give an object or an array, or fail. */
json_object *job_get(Job *job, const char *path, const char *const *parameters, GError **error);
json_object *job_list(Job *job, const char *path, const char *const *parameters, GError **error);

typedef enum {
    TASK_FINISHES, /* stopping it halfway would do harm */
    TASK_STOPPABLE,
} TaskKind;

/* Sends a request and follows the task that it starts, if any, to its end. A failed task's error
 * has its log. If the job is stopped, so is a stoppable task; one that succeeds all the same counts
 * as a success, and one whose end is not seen as JOB_IN_DOUBT. */
bool job_run(Job *job, const ProxmoxRequest *request, TaskKind kind, GError **error);

/* The kind of a failure that Proxmox tells only in words. */
JobError job_classify(const char *text);

/* Returns false. */
bool job_fail(GError **error, JobError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
