/* One configured provider: a Proxmox cluster, and what its resources share. */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/providers/telmate/api-thread.h"

#include <guestip.h>
#include <stdio.h>

/* The client's endpoint setting says where this is. */
#define CLUSTER_URI "proxmox://"

/* Fixed once the provider is configured, but for what the lock guards. */
typedef struct {
    ApiThread *api;        /* for the requests that make and change VMs */
    GuestipClient *client; /* for the waits */
    char *unusable;        /* why there is no client; told only to a resource that needs one */

    char *tmp_dir; /* NULL is the system's */
    int64_t task_seconds;
    int32_t random_id_first, random_id_last; /* both 0: the lowest free id */
    unsigned max_turns;                      /* 0 is no limit */
    FILE *log;
    bool debug;

    int release; /* of Proxmox VE, such as 8, or 0 until a resource asks; atomic */

    GMutex lock;
    GCond turn_ended;
    unsigned turns;
    GHashTable *reserved_ids;
} Cluster;

Cluster *cluster_new(void);
void cluster_free(void *cluster);

/* Whether id was still free among this provider's VMs. Proxmox itself reserves nothing. */
bool cluster_reserve_id(Cluster *cluster, int64_t id);

/* Blocks until fewer than max_turns VMs are being changed. */
void cluster_begin_turn(Cluster *cluster);
void cluster_end_turn(Cluster *cluster);

/* Parameters are never logged: some are secret. */
void cluster_log_request(Cluster *cluster, const char *method, const char *path, int status);
