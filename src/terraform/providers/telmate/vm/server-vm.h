/* A VM on the server: finding it, reading it, and the single steps that change it. */
#pragma once

#include "terraform/providers/telmate/api-context.h"
#include "terraform/providers/telmate/vm/vm-options.h"

enum {
    FIRST_VM_ID = 100,
    LAST_VM_ID = 999999999,
};

typedef struct {
    Job *job;
    int64_t id;
    char *node;
    Texts *options; /* as last read, with pending changes as if applied */
    bool ha_managed;
} Guest;

/* node may be NULL until guest_find(). */
Guest *server_vm_new(Job *job, int64_t id, const char *node);
void server_vm_free(Guest *guest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guest, server_vm_free)

/* The cluster's VMs and containers. Their names and states can be 10 s old. */
json_object *guests_list(Job *job, GError **error);
/* Anyone may ask this, also about a VM that is hidden from them. */
bool guest_id_is_free(Job *job, int64_t id, bool *is_free, GError **error);

/* Sets the node and the pool. Fails with JOB_MISSING only if the VM certainly does not exist. */
bool guest_find(Guest *guest, GError **error);
bool guest_read_config(Guest *guest, GError **error);
bool guest_read_status(Guest *guest, GError **error);
bool guest_read_ha(Guest *guest, GError **error);
/* Finds it, and reads its configuration and status. */
bool guest_read(Guest *guest, GError **error);
/* The options whose changes wait for the next start. */
Texts *guest_read_pending(Guest *guest, GError **error);

bool guest_is_running(const Guest *guest);
bool guest_is_template(const Guest *guest);
bool guest_has_agent(const Guest *guest);

/* Sends a request to the VM's path and suffix, which may be NULL, and follows its task. */
bool guest_run_once(Guest *guest, const char *method, const char *suffix,
                    const char *const *parameters, TaskKind kind, GError **error);
/* The same, trying again while others hold a lock. */
bool guest_run(Guest *guest, const char *method, const char *suffix, const char *const *parameters,
               TaskKind kind, GError **error);

bool guest_start(Guest *guest, GError **error);
/* Asks the guest to shut down, and pulls the plug after that long; with 0, at once. */
bool guest_stop(Guest *guest, int64_t grace_seconds, GError **error);
bool guest_migrate(Guest *guest, const char *node, GError **error);
/* NULL takes it out of its pool, or out of high availability. */
bool guest_set_pool(Guest *guest, const char *pool, GError **error);
bool guest_set_ha(Guest *guest, const char *state, const char *group, GError **error);
