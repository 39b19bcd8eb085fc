/* An operation is one create, read, update or delete of a proxmox_vm_qemu. This file holds what its
 * steps share. */
#pragma once

#include "terraform/providers/telmate/vm/config-patch.h"
#include "terraform/providers/telmate/vm/policy.h"

typedef struct {
    ApiContext context;
    VmPolicy policy;
    TfValue *policy_source; /* a copy of the state, which keeps the policy's strings alive */
    ServerVm *vm;           /* NULL until the VM has been found or made */
    bool is_new;
    bool started;         /* this operation started the VM, so the guest is booting */
    bool restart_pending; /* a change needs a restart, which automatic_reboot forbade */
} VmOperation;

VmOperation *operation_new(TfCall *call);
void operation_free(VmOperation *operation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VmOperation, operation_free)

bool operation_start(VmOperation *operation, GError **error);

/* Asks a running guest to shut down, and forces it off if it has not done so after 180 s, or after
 * 60 s if the VM has no agent. */
bool operation_shut_down(VmOperation *operation, GError **error);

/* Forces a running VM off at once. */
bool operation_power_off(VmOperation *operation, GError **error);
bool operation_restart(VmOperation *operation, GError **error);

/* Makes Terraform show the server's error at the attribute that caused it, if that can be told from
 * the changes that were sent. It always returns false. */
bool operation_set_error_path(VmOperation *operation, const ConfigPatch *changes,
                              const GError *error);
