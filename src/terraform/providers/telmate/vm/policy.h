/* Reads and writes the attributes of proxmox_vm_qemu that are no settings of the VM: which VM it
 * is, where it runs, what it is cloned from, and how long each operation may take. */
#pragma once

#include "terraform/providers/telmate/vm/server-vm.h"

/* The VM to clone. If it has neither an id nor a name, the new VM is no clone. */
typedef struct {
    int64_t id;
    const char *name;
    const char *path; /* the attribute that names the source, for errors */
    bool full;        /* false for a linked clone */
} CloneSource;

typedef struct {
    int64_t id;            /* 0 if any free id will do */
    const char *node;      /* NULL if the VM may stay where it is */
    const char *node_path; /* the attribute that names the node, for errors */
    CloneSource source;
    bool takes_over;  /* force_create: a VM that has the id already is taken over */
    bool may_restart; /* automatic_reboot */
    TimeLimit create, read, update, delete;
} VmPolicy;

/* Reads a plan or a state, and borrows its strings. current_node is NULL unless the VM exists. */
VmPolicy vm_policy_read(const TfValue *value, const char *current_node);

/* Gives the VMID in a state's id, "NODE/qemu/VMID", or 0 if there is none. */
int64_t vm_state_get_id(const TfValue *state);

/* Sets the attributes that hold the VM's id and its node. */
void vm_state_set_identity(TfValue *state, const ServerVm *vm);
