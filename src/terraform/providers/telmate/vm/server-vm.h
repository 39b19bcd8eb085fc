/* A VM as the Proxmox server has it, and the single requests that read or change it. */
#pragma once

#include "terraform/providers/telmate/api-context.h"
#include "terraform/providers/telmate/vm/vm-options.h"

enum {
    FIRST_VM_ID = 100,
    LAST_VM_ID = 999999999,
};

typedef struct {
    ApiContext *context;
    int64_t id;
    char *node;
    StringMap *options; /* as last read, with pending changes shown as if they were made */
    bool ha_managed;
} ServerVm;

/* Makes no request. node may be NULL if server_vm_find() or server_vm_read() comes next. */
ServerVm *server_vm_new(ApiContext *context, int64_t id, const char *node);
void server_vm_free(ServerVm *vm);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ServerVm, server_vm_free)

/* Lists the cluster's VMs and containers. Their names and states can be 10 s old. */
json_object *server_vm_list_all(ApiContext *context, GError **error);
/* The server answers this for any user, even if a VM that is hidden from them has the id. */
bool server_vm_id_is_free(ApiContext *context, int64_t id, bool *is_free, GError **error);

/* Sets the VM's node and pool. It fails with API_ERROR_MISSING only if the cluster says that the id
 * is free or is a container's, so a VM that is merely hidden never counts as deleted. */
bool server_vm_find(ServerVm *vm, GError **error);
bool server_vm_read_config(ServerVm *vm, GError **error);
bool server_vm_read_status(ServerVm *vm, GError **error);
bool server_vm_read_ha(ServerVm *vm, GError **error);
/* Finds the VM, and reads its configuration and its status. */
bool server_vm_read(ServerVm *vm, GError **error);
/* Gives a map whose names are the options that change at the VM's next start. */
StringMap *server_vm_read_pending(ServerVm *vm, GError **error);

bool server_vm_is_running(const ServerVm *vm);
bool server_vm_is_template(const ServerVm *vm);
bool server_vm_has_agent(const ServerVm *vm);

/* Sends a request to the VM's path followed by suffix, which may be NULL, and follows its task. */
bool server_vm_run_once(ServerVm *vm, const char *method, const char *suffix,
                        const char *const *parameters, TaskKind kind, GError **error);
/* Does what server_vm_run_once() does, and tries again while another task holds a lock. */
bool server_vm_run(ServerVm *vm, const char *method, const char *suffix,
                   const char *const *parameters, TaskKind kind, GError **error);

bool server_vm_start(ServerVm *vm, GError **error);
/* Asks the guest to shut down, and forces it off after grace_seconds. With 0 it does so at once. */
bool server_vm_stop(ServerVm *vm, int64_t grace_seconds, GError **error);
bool server_vm_migrate(ServerVm *vm, const char *node, GError **error);
/* A pool of NULL takes the VM out of its pool. */
bool server_vm_set_pool(ServerVm *vm, const char *pool, GError **error);

/* A state of NULL takes the VM out of high availability. */
bool server_vm_set_ha(ServerVm *vm, const char *state, const char *group, GError **error);
