/* What the resources of one configured provider share: the clients for its Proxmox cluster, and the
 * settings of its provider block. */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/providers/telmate/api-thread.h"

#include <guestip.h>
#include <stdio.h>

/* Handlers run on several threads. The lock guards the members below it, and the others do not
 * change once the provider is configured, except for release. */
typedef struct {
    ApiThread *api;        /* for the requests that make and change VMs */
    GuestipClient *client; /* for the waits */
    /* Why no request can be sent, or NULL; a resource that needs one reports it. */
    char *unusable;

    char *tmp_dir; /* NULL for the system's folder */
    int64_t task_seconds;
    int32_t random_id_first, random_id_last; /* both 0 unless random_vm_ids is set */
    unsigned max_changes;                    /* pm_parallel, or 0 for no limit */
    FILE *log;
    bool debug;

    int release; /* Proxmox VE's major version, or 0 until it is read; use atomic access */

    GMutex lock;
    GCond change_ended;
    unsigned n_changes;
    GHashTable *reserved_ids;
} Cluster;

Cluster *cluster_new(void);
void cluster_free(void *cluster);

/* Reserves an id among this provider's resources, and returns false if one of them has it already.
 * Proxmox itself has no way to reserve an id. */
bool cluster_reserve_id(Cluster *cluster, int64_t id);

/* Blocks until fewer than pm_parallel VMs are being changed, and counts one more. */
void cluster_begin_change(Cluster *cluster);
void cluster_end_change(Cluster *cluster);

/* Logs a request for pm_debug and pm_log_enable. Parameters are left out, since some are secret. */
void cluster_log_request(Cluster *cluster, const char *method, const char *path, int status);
