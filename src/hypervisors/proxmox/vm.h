/* The state of a guest that is being waited for, and the queue of requests about it. */
#pragma once

#include "hypervisors/agent/agent.h"
#include "hypervisors/proxmox/connection.h"
#include "hypervisors/proxmox/guest-list.h"

enum {
    PROXMOX_REQUESTS_PER_SECOND = 5
};

/* What was last read of a guest, and when. */
typedef struct {
    Observation *nics; /* NULL until the config has been read */
    bool agent_enabled;
    bool is_template;
    char *lock;
    int64_t config_read;
    bool config_used;     /* a look has relied on the config since it was read */
    bool config_outdated; /* the guest has started or stopped since the config was read */

    VmState state;   /* unknown until read */
    char *run_state; /* QEMU's name for the state of a paused VM */
    char *state_lock;
    ProxmoxProcess process; /* as last seen while the guest ran */
    int64_t state_read;
    bool silent_since_read;  /* the guest has failed to answer since its state was read */
    bool state_contradicted; /* a later call has found the guest stopped */
} ProxmoxVmCache;

struct Vm {
    Connection *connection;
    const VmListener *listener; /* NULL once detached */
    ProxmoxGuest *guest;
    ProxmoxNode *node;
    ProxmoxVmCache cache;
    Agent *agent;

    GQueue requests; /* the first is under way, or waits for its turn */
    Timer turn;
    /* The times at which the next requests may start, soonest first. */
    int64_t turns[PROXMOX_REQUESTS_PER_SECOND];

    bool answers;     /* the agent answered the latest call */
    bool port_closed; /* the latest check found the agent's port closed */
    bool port_check_was_wrong;
    int64_t port_checked_at;
};

Vm *proxmox_vm_attach(Connection *connection, const FoundVm *found, const VmListener *listener,
                      const AgentTransport *transport);
void proxmox_vm_detach(Vm *vm);

/* Receives a reply, which is freed when it returns. It may steal the reply's error. */
typedef void (*ProxmoxVmReplyFunc)(Vm *vm, ProxmoxReply *reply, void *data);

/* Sends a request whose path is relative to the guest's, such as "status/current", and follows the
 * guest to another node if need be. A guest that is gone gives REASON_NO_SUCH_VM. Once the Vm is
 * detached the reply is G_IO_ERROR_CANCELLED, and done must not ask again. */
void proxmox_vm_request(Vm *vm, const ProxmoxRequest *request, ProxmoxVmReplyFunc done, void *data);

int64_t proxmox_vm_now(const Vm *vm);

/* Tells whether more guests are followed on the VM's node than can be asked at once. */
bool proxmox_vm_node_is_busy(const Vm *vm);
